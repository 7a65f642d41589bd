// One lock guards all of the driver's state. Every entry point and every worker holds it, except
// while it waits, compiles or does a command's work.
#pragma once

#include "support.hpp"
#include "ze_abi.hpp"

#include <functional>

namespace refdev {

struct Locked {
  Locked();
  ~Locked();
  Locked(const Locked&) = delete;
};

// Lets go of the lock for a scope.
struct Unlocked {
  Unlocked();
  ~Unlocked();
  Unlocked(const Unlocked&) = delete;
};

constexpr uint64_t kForever = UINT64_MAX;

// Lets go of the lock until `done` holds. Returns false if the timeout passed first.
bool waitUntil(const std::function<bool()>& done, uint64_t timeoutNs = kForever);

// Makes every waiter test its condition again.
void wakeWaiters();

using support::immortal;

} // namespace refdev
