#pragma once

#include "command.hpp"
#include "handles.hpp"

namespace refdev {

// An ordinary event has one signal for life, which is set and reset. A counter-based event is never
// reset: each command that is to signal it gives it a new signal, and earlier waits keep the old.
struct Event : Object {
  using Handle = ze_event_handle_t;
  static constexpr const char* kKind = "event";

  // A counter-based event starts out complete.
  explicit Event(bool counterBased)
      : counterBased(counterBased), signal(std::make_shared<Signal>(Signal{counterBased})) {}

  // The signal, for the calls that set or reset an event by hand. Refuses a counter-based event.
  const std::shared_ptr<Signal>& manualSignal() const;

  const bool counterBased;
  std::shared_ptr<Signal> signal;
};

ze_kernel_timestamp_result_t timestampsOf(const Signal& signal);

} // namespace refdev
