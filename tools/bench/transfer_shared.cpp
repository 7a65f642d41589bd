// suites/buffer-ownership/used/transfer-shared.py, as such a test is written in C++.
#include <sycl/sycl.hpp>

#include <sycl/ext/oneapi/backend/level_zero.hpp>

#include <numeric>

namespace {

// All of ze_api.h that this needs: three calls, whose descriptors start alike.
struct Descriptor {
  uint32_t stype;
  const void* next = nullptr;
  uint32_t flags = 0;
  uint32_t ordinal = 0;
};
constexpr Descriptor context_desc{0xd}, device_desc{0x15}, host_desc{0x16};

constexpr auto level_zero = sycl::backend::ext_oneapi_level_zero;
constexpr int count = 12;

} // namespace

extern "C" {
int zeContextCreate(ze_driver_handle_t, const Descriptor*, ze_context_handle_t*);
int zeContextDestroy(ze_context_handle_t);
int zeMemAllocShared(ze_context_handle_t, const Descriptor*, const Descriptor*, size_t size,
                     size_t alignment, ze_device_handle_t, void**);
}

namespace {

bool holds(sycl::buffer<int>& buffer, int scale, int shift) {
  const sycl::host_accessor data(buffer, sycl::read_only);
  for (int index = 0; index < count; ++index)
    if (data[index] != (index + 1) * scale + shift)
      return false;
  return true;
}

bool passes(const sycl::device& device, ze_context_handle_t native) {
  using sycl::ext::oneapi::level_zero::ownership;
  const auto home = sycl::make_context<level_zero>({native, {device}, ownership::keep});
  sycl::queue queue(home, device);

  void* memory = nullptr;
  if (zeMemAllocShared(native, &device_desc, &host_desc, count * sizeof(int), alignof(int),
                       sycl::get_native<level_zero>(device), &memory))
    return false;
  std::iota(static_cast<int*>(memory), static_cast<int*>(memory) + count, 1);
  auto buffer = sycl::make_buffer<level_zero, int, 1>({memory, ownership::transfer}, home);
  if (!holds(buffer, 1, 0))
    return false;

  queue.submit([&](sycl::handler& handler) {
    const sycl::accessor data(buffer, handler, sycl::read_write);
    handler.parallel_for(count, [=](sycl::id<1> index) { data[index] = data[index] * 3 + 100; });
  });
  queue.wait();
  return holds(buffer, 3, 100);
}

} // namespace

int main() {
  const sycl::device device(sycl::gpu_selector_v);
  ze_context_handle_t native = nullptr;
  if (zeContextCreate(sycl::get_native<level_zero>(device.get_platform()), &context_desc, &native))
    return 1;
  return passes(device, native) && !zeContextDestroy(native) ? 0 : 1;
}
