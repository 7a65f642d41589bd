// The card's timestamp counter.
#pragma once

#include <cstdint>
#include <ctime>

namespace card {

constexpr uint32_t kClockHz = 19'200'000;

inline uint64_t nanoseconds(clockid_t clock) {
  timespec now = {};
  clock_gettime(clock, &now);
  return now.tv_sec * uint64_t{1'000'000'000} + now.tv_nsec;
}

inline uint64_t ticks() {
  return nanoseconds(CLOCK_MONOTONIC_RAW) * (kClockHz / 1'600'000) / (1'000'000'000 / 1'600'000);
}

} // namespace card
