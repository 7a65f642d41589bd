// How the card speaks, and how it gives up on an ioctl or a command.
#pragma once

#include "support.hpp"

#include <cstdint>
#include <string>

namespace card {

using support::environment;
using support::immortal;

// Thrown to end an ioctl with this errno, as the kernel module would.
struct Errno {
  int code;
};

// Thrown to end an ioctl or a command that the card can't carry out.
struct Stop {
  enum class Kind {
    error,       // the card doesn't know it
    unsupported, // the card knows it, and leaves it out
    pageFault,
    reset, // a planted fault, about which the card says nothing
  };

  Kind kind;
  std::string reason;
};

// Thrown where a kernel would be compiled after the OpenCL runtime has shut down.
struct Exiting {};

[[noreturn]] void unknown(const std::string& what);
[[noreturn]] void unsupported(const std::string& reason);
[[noreturn]] void pageFault(uint64_t address, bool write, const std::string& by);

// Writes a line to stderr in one write, so that another thread's trace can't split it.
void report(const Stop& stop);

std::string hex(uint64_t value);

} // namespace card
