// SYCL objects: made from native handles or by the runtime, copied, and released.
#pragma once

#include "bridge.hpp"

#include <utility>
#include <vector>

namespace bridge {

using Bundle = sycl::kernel_bundle<sycl::bundle_state::executable>;

#define ZELIT_HANDLE(kind, Type)                                                                   \
  ZELIT_ENTRY zelit_copy_##kind(const Type* object, Type** out) {                                  \
    return guarded([&] { *out = new Type(*object); });                                             \
  }                                                                                                \
  ZELIT_ENTRY zelit_release_##kind(Type* object) {                                                 \
    return guarded([&] { delete object; });                                                        \
  }

ZELIT_HANDLE(context, sycl::context)
ZELIT_HANDLE(queue, sycl::queue)
ZELIT_HANDLE(event, sycl::event)
ZELIT_HANDLE(bundle, Bundle)
ZELIT_HANDLE(kernel, sycl::kernel)

ZELIT_ENTRY zelit_make_context(ze_context_handle_t handle, int count,
                               const sycl::device* const* devices, Ownership ownership,
                               sycl::context** out) {
  return guarded([&] {
    sycl::backend_input_t<level_zero, sycl::context> input{handle, {}};
    for (int index = 0; index < count; ++index)
      input.DeviceList.push_back(*devices[index]);
    *out = new sycl::context(sycl::make_context<level_zero>(with(input, ownership)));
  });
}

// The bits are shared with zelit/harness/sycl/queue.py.
enum QueueProperty : int { in_order = 1, profiling = 2, compute_index = 4 };

inline sycl::property_list queue_properties(int bits) {
  namespace property = sycl::property::queue;
  if (bits & compute_index)
    return {sycl::ext::intel::property::queue::compute_index(0)};
  if (bits == (in_order | profiling))
    return {property::in_order(), property::enable_profiling()};
  if (bits == in_order)
    return {property::in_order()};
  if (bits == profiling)
    return {property::enable_profiling()};
  return {};
}

// `handle` is an immediate command list if `immediate`, and else a command queue.
ZELIT_ENTRY zelit_make_queue(void* handle, int immediate, const sycl::context* context,
                             const sycl::device* device, Ownership ownership, int properties,
                             sycl::queue** out) {
  return guarded([&] {
    sycl::backend_return_t<level_zero, sycl::queue> native;
    if (immediate)
      native = static_cast<ze_command_list_handle_t>(handle);
    else
      native = static_cast<ze_command_queue_handle_t>(handle);
    sycl::backend_input_t<level_zero, sycl::queue> input{native, *device};
    input.Properties = queue_properties(properties);
    *out = new sycl::queue(sycl::make_queue<level_zero>(with(input, ownership), *context));
  });
}

ZELIT_ENTRY zelit_new_queue(const sycl::context* context, const sycl::device* device,
                            int properties, sycl::queue** out) {
  return guarded([&] { *out = new sycl::queue(*context, *device, queue_properties(properties)); });
}

ZELIT_ENTRY zelit_describe_queue(const sycl::queue* queue, ze_device_handle_t* device,
                                 int* properties) {
  return guarded([&] {
    const bool is_profiling = queue->has_property<sycl::property::queue::enable_profiling>();
    *properties = (queue->is_in_order() ? in_order : 0) | (is_profiling ? profiling : 0);
    *device = sycl::get_native<level_zero>(queue->get_device());
  });
}

ZELIT_ENTRY zelit_make_event(ze_event_handle_t handle, const sycl::context* context,
                             Ownership ownership, sycl::event** out) {
  return guarded([&] {
    sycl::backend_input_t<level_zero, sycl::event> input{handle};
    *out = new sycl::event(sycl::make_event<level_zero>(with(input, ownership), *context));
  });
}

ZELIT_ENTRY zelit_wait_event(sycl::event* event) {
  return guarded([&] { event->wait_and_throw(); });
}

ZELIT_ENTRY zelit_is_complete(const sycl::event* event, size_t* out) {
  return guarded([&] {
    *out = event->get_info<sycl::info::event::command_execution_status>() ==
           sycl::info::event_command_status::complete;
  });
}

ZELIT_ENTRY zelit_make_bundle(ze_module_handle_t handle, const sycl::context* context,
                              Ownership ownership, Bundle** out) {
  return guarded([&] {
    const auto input = with(sycl::backend_input_t<level_zero, Bundle>{handle}, ownership);
    *out = new Bundle(
        sycl::make_kernel_bundle<level_zero, sycl::bundle_state::executable>(input, *context));
  });
}

ZELIT_ENTRY zelit_new_bundle(const sycl::context* context, const std::byte* spirv, size_t size,
                             Bundle** out) {
  return guarded([&] {
    namespace compiler = sycl::ext::oneapi::experimental;
    auto source = compiler::create_kernel_bundle_from_source(
        *context, compiler::source_language::spirv, std::vector(spirv, spirv + size));
    *out = new Bundle(compiler::build(source));
  });
}

ZELIT_ENTRY zelit_make_kernel(ze_kernel_handle_t handle, const Bundle* bundle,
                              const sycl::context* context, Ownership ownership,
                              sycl::kernel** out) {
  return guarded([&] {
    sycl::backend_input_t<level_zero, sycl::kernel> input{*bundle, handle};
    *out = new sycl::kernel(sycl::make_kernel<level_zero>(with(input, ownership), *context));
  });
}

ZELIT_ENTRY zelit_new_kernel(Bundle* bundle, const char* name, sycl::kernel** out) {
  return guarded([&] { *out = new sycl::kernel(bundle->ext_oneapi_get_kernel(name)); });
}

// Objects in static storage, as an application's globals are: they are released as the process
// exits, after whatever the runtime has set up since the bridge was loaded.
inline struct Globals {
  using Release = const char* (*)(void*);
  ~Globals() {
    for (const auto& [release, object] : objects)
      release(object);
  }
  std::vector<std::pair<Release, void*>> objects;
} globals;

ZELIT_ENTRY zelit_release_at_exit(Globals::Release release, void* object) {
  return guarded([&] { globals.objects.emplace_back(release, object); });
}

} // namespace bridge
