// A unit of work for a device.
#pragma once

#include "ze_abi.hpp"

#include <functional>
#include <memory>
#include <vector>

namespace refdev {

// The state behind an event or a fence.
struct Signal {
  bool set = false;
  uint64_t start = 0; // when the command that set it ran
  uint64_t end = 0;
};

struct Command {
  enum class Kind { synchronization, copy, fill, launch, timestamp };

  struct Bytes {
    char* start = nullptr;
    size_t size = 0;
  };

  Kind kind = Kind::synchronization;
  std::vector<std::shared_ptr<Signal>> waits;
  std::vector<const void*> pointers; // into each allocation that the work uses
  std::function<void()> work;        // may be empty; runs without the lock, and may refuse
  std::shared_ptr<Signal> signal;    // set afterwards
  std::shared_ptr<Signal> reset;     // cleared afterwards
  Bytes firstRow;                    // of a copy's destination, for a fault to spoil
};

} // namespace refdev
