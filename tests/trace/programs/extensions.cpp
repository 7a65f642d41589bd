// Uses SYCL's async_malloc, IPC memory and virtual memory, and releases them all.
// With a kind as its argument, it leaks one object of that kind.

#include <string>

#include <sycl/ext/oneapi/experimental/async_alloc/async_alloc.hpp>
#include <sycl/ext/oneapi/experimental/ipc_memory.hpp>
#include <sycl/sycl.hpp>

namespace ext = sycl::ext::oneapi::experimental;

int main(int count, char** arguments) {
  const std::string leaked = count > 1 ? arguments[1] : "";
  const size_t size = 2 << 20;
  const sycl::device device;
  const sycl::context context{device};
  sycl::queue queue{context, device, sycl::property::queue::in_order{}};

  void* pooled = ext::async_malloc(queue, sycl::usm::alloc::device, 4096);
  if (leaked != "memory")
    ext::async_free(queue, pooled);
  queue.wait();

  void* memory = sycl::malloc_device(size, queue);
  auto handle = ext::ipc::memory::get(memory, context);
  void* mapping = ext::ipc::memory::open(handle.data(), context, device);
  if (leaked != "ipc-mapping")
    ext::ipc::memory::close(mapping, context);
  ext::ipc::memory::put(handle, context);
  sycl::free(memory, queue);

  const uintptr_t start = ext::reserve_virtual_mem(size, context);
  auto* physical = new ext::physical_mem{device, context, size};
  ext::unmap(physical->map(start, size, ext::address_access_mode::read_write), size, context);
  if (leaked != "physical-memory")
    delete physical;
  if (leaked != "virtual-range")
    ext::free_virtual_mem(start, size, context);
}
