// Faults planted with ZELIT_FAULT, to show that the cases catch them.
#pragma once

#include "command.hpp"

namespace refdev {

// A fault overrides the hooks that it needs. This class itself is a sound driver.
struct Fault {
  virtual ~Fault() = default;

  // Called as each command is handed to a device.
  virtual void onSubmit(Command&) {}
};

Fault& plantedFault();

} // namespace refdev
