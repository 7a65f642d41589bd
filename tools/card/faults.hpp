// Faults that can be planted beneath the driver, to show that the cases catch them.
#pragma once

namespace card {

enum class Fault {
  none,
  peerResidency,   // card 0 refuses to map the other's memory, which the other doesn't do
  freeNotReturned, // a closed object's VRAM still counts as used
  offsetWraps,     // to the card, an object's bytes from 4 GiB on are those at its start
  // These spare the driver's own kernels, which copy and fill.
  hang,          // a kernel never ends
  deviceLost,    // a kernel resets its engine
  kernelSkipped, // a kernel doesn't run, and its signal is written
  writePastEnd,  // a kernel runs one more layer of work-items, along its outermost axis
};

// Whether ZELIT_FAULT names it.
bool isPlanted(Fault fault);

} // namespace card
