// sycl_ext_oneapi_virtual_mem, where the release has it.
#pragma once

#include "bridge.hpp"

namespace bridge {

#ifdef SYCL_EXT_ONEAPI_VIRTUAL_MEM

namespace vm = sycl::ext::oneapi::experimental;

// The order is shared with zelit/harness/virtual.py.
constexpr vm::address_access_mode kAccessModes[] = {vm::address_access_mode::none,
                                                    vm::address_access_mode::read_write,
                                                    vm::address_access_mode::read};

ZELIT_ENTRY zelit_has_virtual_memory(const sycl::device* device, bool* out) {
  return guarded([&] { *out = device->has(sycl::aspect::ext_oneapi_virtual_mem); });
}

ZELIT_ENTRY zelit_granularity(const sycl::context* context, size_t* out) {
  return guarded([&] { *out = vm::get_mem_granularity(*context); });
}

ZELIT_ENTRY zelit_reserve(const sycl::context* context, size_t size, uintptr_t* out) {
  return guarded([&] { *out = vm::reserve_virtual_mem(size, *context); });
}

ZELIT_ENTRY zelit_free_range(const sycl::context* context, uintptr_t start, size_t size) {
  return guarded([&] { vm::free_virtual_mem(start, size, *context); });
}

ZELIT_ENTRY zelit_new_physical(const sycl::context* context, const sycl::device* device,
                               size_t size, vm::physical_mem** out) {
  return guarded([&] { *out = new vm::physical_mem(*device, *context, size); });
}

ZELIT_ENTRY zelit_release_physical(vm::physical_mem* physical) {
  return guarded([&] { delete physical; });
}

ZELIT_ENTRY zelit_map(const vm::physical_mem* physical, uintptr_t start, size_t size, size_t offset,
                      int access) {
  return guarded([&] { physical->map(start, size, kAccessModes[access], offset); });
}

ZELIT_ENTRY zelit_unmap(const sycl::context* context, const void* start, size_t size) {
  return guarded([&] { vm::unmap(start, size, *context); });
}

ZELIT_ENTRY zelit_set_access(const sycl::context* context, const void* start, size_t size,
                             int access) {
  return guarded([&] { vm::set_access_mode(start, size, kAccessModes[access], *context); });
}

ZELIT_ENTRY zelit_get_access(const sycl::context* context, const void* start, size_t size,
                             size_t* out) {
  return guarded([&] {
    const auto mode = vm::get_access_mode(start, size, *context);
    *out = std::find(std::begin(kAccessModes), std::end(kAccessModes), mode) - kAccessModes;
  });
}

#else

ZELIT_ENTRY zelit_has_virtual_memory(const sycl::device*, bool* out) {
  return guarded([&] { *out = false; });
}

#endif

} // namespace bridge
