// What is traced: `workload calls N` or `workload steps N`. It prints how long its loop took.
#include <sycl/sycl.hpp>

#include <sycl/ext/oneapi/backend/level_zero.hpp>

#include <chrono>
#include <cstdio>
#include <dlfcn.h>
#include <string>
#include <vector>

namespace {

template <typename Turn> int loop(int turns, Turn turn) {
  bool is_right = turn(); // the first builds the kernel
  const auto start = std::chrono::steady_clock::now();
  for (int index = 0; index < turns; ++index)
    is_right &= turn();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::printf("loop: %f s\n", taken.count());
  return is_right ? 0 : 1;
}

// A Level Zero call that does next to nothing.
int calls(sycl::queue& queue, int turns) {
  void* loader = dlopen("libze_loader.so.1", RTLD_NOW);
  const auto status =
      reinterpret_cast<int (*)(ze_device_handle_t)>(dlsym(loader, "zeDeviceGetStatus"));
  const auto device = sycl::get_native<sycl::backend::ext_oneapi_level_zero>(queue.get_device());
  return loop(turns, [&] { return status(device) == 0; });
}

// A time step: 4 MB to the device, a kernel over them, and back.
int steps(sycl::queue& queue, int turns) {
  std::vector<float> host(1 << 20);
  float* data = sycl::malloc_device<float>(host.size(), queue);
  const int status = loop(turns, [&] {
    const float before = host.back();
    queue.copy(host.data(), data, host.size());
    queue.parallel_for(host.size(), [=](sycl::id<1> index) { data[index] += 1; });
    queue.copy(data, host.data(), host.size()).wait();
    return host.back() == before + 1;
  });
  sycl::free(data, queue);
  return status;
}

} // namespace

int main(int count, char** words) {
  if (count != 3)
    return 2;
  sycl::queue queue(sycl::gpu_selector_v, sycl::property::queue::in_order());
  return (std::string(words[1]) == "calls" ? calls : steps)(queue, std::stoi(words[2]));
}
