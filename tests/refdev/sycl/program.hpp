// What the programs share. Each argument of one names a feature to use; it prints what that
// computed.
#pragma once

#include <sycl/sycl.hpp>

#include <cstdio>
#include <map>
#include <numeric>

using Values = std::vector<int>;
using Features = std::map<std::string, Values (*)(sycl::queue&)>;

// What `work` leaves in a buffer that starts as 0, 1, 2 and so on.
template <class Work> Values onBuffer(sycl::queue& queue, size_t count, Work work) {
  Values values(count);
  std::iota(values.begin(), values.end(), 0);
  {
    sycl::buffer buffer(values);
    queue.submit([&](sycl::handler& handler) { work(handler, sycl::accessor(buffer, handler)); });
  }
  return values;
}

inline void run(const Features& features, char** names) {
  sycl::queue queue;
  for (; *names; ++names) {
    std::printf("%s:", *names);
    for (const int value : features.at (*names)(queue))
      std::printf(" %d", value);
    std::printf("\n");
  }
}
