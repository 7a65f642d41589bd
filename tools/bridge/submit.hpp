// What every kind of work has in common: the events that it waits for, and the one that it gives.
#pragma once

#include "bridge.hpp"

#include <functional>

namespace bridge {

// The layout is shared with zelit/harness/sycl/bridge.py.
struct Submission {
  sycl::queue* queue;
  const sycl::event* const* after;
  size_t after_count;
  sycl::event** done; // receives the work's event, unless it is null
};

inline void submit(const Submission& submission, const std::function<void(sycl::handler&)>& work) {
  const sycl::event event = submission.queue->submit([&](sycl::handler& handler) {
    for (size_t index = 0; index < submission.after_count; ++index)
      handler.depends_on(*submission.after[index]);
    work(handler);
  });
  if (submission.done)
    *submission.done = new sycl::event(event);
}

} // namespace bridge
