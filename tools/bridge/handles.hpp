// Native handles to SYCL objects, and back.
#pragma once

#include "bridge.hpp"

namespace bridge {

ZELIT_ENTRY zelit_native_driver(const sycl::device* device, ze_driver_handle_t* out) {
  return guarded([&] { *out = sycl::get_native<level_zero>(device->get_platform()); });
}

ZELIT_ENTRY zelit_native_device(const sycl::device* device, ze_device_handle_t* out) {
  return guarded([&] { *out = sycl::get_native<level_zero>(*device); });
}

ZELIT_ENTRY zelit_native_kernel(const sycl::kernel* kernel, ze_kernel_handle_t* out) {
  return guarded([&] { *out = sycl::get_native<level_zero>(*kernel); });
}

using Bundle = sycl::kernel_bundle<sycl::bundle_state::executable>;

ZELIT_ENTRY zelit_native_module(const Bundle* bundle, ze_module_handle_t* out) {
  return guarded([&] { *out = sycl::get_native<level_zero>(*bundle).at(0); });
}

ZELIT_ENTRY zelit_make_context(ze_context_handle_t handle, const sycl::device* device,
                               Ownership ownership, sycl::context** out) {
  return guarded([&] {
    sycl::backend_input_t<level_zero, sycl::context> input{handle, {*device}};
    *out = new sycl::context(sycl::make_context<level_zero>(with(input, ownership)));
  });
}

ZELIT_ENTRY zelit_release_context(sycl::context* context) {
  return guarded([&] { delete context; });
}

// `handle` is an immediate command list if `immediate`, and else a command queue.
ZELIT_ENTRY zelit_make_queue(void* handle, int immediate, const sycl::context* context,
                             const sycl::device* device, Ownership ownership, sycl::queue** out) {
  return guarded([&] {
    sycl::backend_return_t<level_zero, sycl::queue> native;
    if (immediate)
      native = static_cast<ze_command_list_handle_t>(handle);
    else
      native = static_cast<ze_command_queue_handle_t>(handle);
    sycl::backend_input_t<level_zero, sycl::queue> input{native, *device};
    *out = new sycl::queue(sycl::make_queue<level_zero>(with(input, ownership), *context));
  });
}

ZELIT_ENTRY zelit_release_queue(sycl::queue* queue) {
  return guarded([&] { delete queue; });
}

ZELIT_ENTRY zelit_make_event(ze_event_handle_t handle, const sycl::context* context,
                             Ownership ownership, sycl::event** out) {
  return guarded([&] {
    sycl::backend_input_t<level_zero, sycl::event> input{handle};
    *out = new sycl::event(sycl::make_event<level_zero>(with(input, ownership), *context));
  });
}

ZELIT_ENTRY zelit_release_event(sycl::event* event) {
  return guarded([&] { delete event; });
}

} // namespace bridge
