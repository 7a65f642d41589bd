// async_malloc, async_free and their pools (sycl_ext_oneapi_async_memory_alloc). A release without
// the extension has none of these entries, and the harness asks whether they exist.
#pragma once

#include "handles.hpp"
#include "submit.hpp"

#ifdef SYCL_EXT_ONEAPI_ASYNC_MEMORY_ALLOC

#include <sycl/ext/oneapi/experimental/async_alloc/async_alloc.hpp>
#include <sycl/ext/oneapi/experimental/async_alloc/memory_pool.hpp>

namespace bridge {

namespace pools = sycl::ext::oneapi::experimental;
using Pool = pools::memory_pool;

// The releases so far refuse the other kinds.
constexpr auto pool_kind = sycl::usm::alloc::device;

ZELIT_HANDLE(pool, Pool)

ZELIT_ENTRY zelit_has_pools(const sycl::device* device, size_t* out) {
  return guarded([&] { *out = device->has(sycl::aspect::ext_oneapi_async_memory_alloc); });
}

ZELIT_ENTRY zelit_new_pool(const sycl::context* context, const sycl::device* device, int is_zeroed,
                           Pool** out) {
  return guarded([&] {
    *out = is_zeroed ? new Pool(*context, *device, pool_kind, pools::properties{pools::zero_init()})
                     : new Pool(*context, *device, pool_kind);
  });
}

ZELIT_ENTRY zelit_default_pool(const sycl::context* context, const sycl::device* device,
                               Pool** out) {
  return guarded(
      [&] { *out = new Pool(context->ext_oneapi_get_default_memory_pool(*device, pool_kind)); });
}

ZELIT_ENTRY zelit_pool_sizes(const Pool* pool, size_t* used, size_t* reserved) {
  return guarded([&] {
    *used = pool->get_used_size_current();
    *reserved = pool->get_reserved_size_current();
  });
}

// With no pool it takes the default one.
ZELIT_ENTRY zelit_async_malloc(const Submission* submission, const Pool* pool, size_t size,
                               void** out) {
  return guarded([&] {
    submit(*submission, [&](sycl::handler& handler) {
      *out = pool ? pools::async_malloc_from_pool(handler, size, *pool)
                  : pools::async_malloc(handler, pool_kind, size);
    });
  });
}

ZELIT_ENTRY zelit_async_free(const Submission* submission, void* memory) {
  return guarded([&] {
    submit(*submission, [&](sycl::handler& handler) { pools::async_free(handler, memory); });
  });
}

// The overloads that take a queue, and give no event.

ZELIT_ENTRY zelit_queue_malloc(const sycl::queue* queue, const Pool* pool, size_t size,
                               void** out) {
  return guarded([&] {
    *out = pool ? pools::async_malloc_from_pool(*queue, size, *pool)
                : pools::async_malloc(*queue, pool_kind, size);
  });
}

ZELIT_ENTRY zelit_queue_free(const sycl::queue* queue, void* memory) {
  return guarded([&] { pools::async_free(*queue, memory); });
}

} // namespace bridge

#endif
