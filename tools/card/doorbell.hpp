// Waiting for memory to change. The driver and the card signal each other by plain stores, of which
// no one is told. So a waiter looks now and then, and whoever may have stored rings the bell.
#pragma once

#include <chrono>
#include <functional>

namespace card::doorbell {

using Duration = std::chrono::nanoseconds;

// Returns false if the timeout passed first. Other threads call `done`, which must not throw.
bool waitUntil(const std::function<bool()>& done, Duration timeout = Duration::max());

// Wakes the waiters whose condition now holds, and the threads that nap.
void ring();

// For a thread of the driver's that polls: sleeps until the bell rings, or for a moment.
void nap();

} // namespace card::doorbell
