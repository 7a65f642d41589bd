// An event's profiling times. dpctl's own getters give 0 when the runtime throws.
#pragma once

#include "bridge.hpp"

#include <cstdint>
#include <stdexcept>

namespace bridge {

// The numbers are shared with zelit/harness/timing.py.
enum class Moment : int { submit, start, end };

inline uint64_t time_of(const sycl::event& event, Moment moment) {
  namespace profiling = sycl::info::event_profiling;
  switch (moment) {
  case Moment::submit:
    return event.get_profiling_info<profiling::command_submit>();
  case Moment::start:
    return event.get_profiling_info<profiling::command_start>();
  case Moment::end:
    return event.get_profiling_info<profiling::command_end>();
  }
  throw std::invalid_argument("a moment is submit, start or end");
}

ZELIT_ENTRY zelit_event_time(const sycl::event* event, Moment moment, uint64_t* out) {
  return guarded([&] { *out = time_of(*event, moment); });
}

} // namespace bridge
