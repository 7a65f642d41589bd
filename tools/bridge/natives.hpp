// What SYCL says of the backend, and of the native handles behind its objects.
#pragma once

#include "handles.hpp"

#include <cstdlib>
#include <cxxabi.h>
#include <memory>
#include <typeinfo>

namespace bridge {

#define ZELIT_NATIVE(kind, Type)                                                                   \
  ZELIT_ENTRY zelit_native_##kind(const Type* object, void** out) {                                \
    return guarded([&] { *out = sycl::get_native<level_zero>(*object); });                         \
  }

ZELIT_NATIVE(device, sycl::device)
ZELIT_NATIVE(context, sycl::context)
ZELIT_NATIVE(event, sycl::event)
ZELIT_NATIVE(kernel, sycl::kernel)

ZELIT_ENTRY zelit_native_driver(const sycl::device* device, ze_driver_handle_t* out) {
  return guarded([&] { *out = sycl::get_native<level_zero>(device->get_platform()); });
}

ZELIT_ENTRY zelit_native_module(const Bundle* bundle, ze_module_handle_t* out) {
  return guarded([&] { *out = sycl::get_native<level_zero>(*bundle).at(0); });
}

ZELIT_ENTRY zelit_native_queue(const sycl::queue* queue, int* immediate, void** out) {
  return guarded([&] {
    const auto native = sycl::get_native<level_zero>(*queue);
    *immediate = std::holds_alternative<ze_command_list_handle_t>(native);
    std::visit([&](auto handle) { *out = handle; }, native);
  });
}

// These ask a Level Zero object for an OpenCL handle, and should throw.
#define ZELIT_OPENCL(kind, Type)                                                                   \
  ZELIT_ENTRY zelit_opencl_##kind(const Type* object) {                                            \
    return guarded([&] { sycl::get_native<sycl::backend::opencl>(*object); });                     \
  }

ZELIT_OPENCL(device, sycl::device)
ZELIT_OPENCL(context, sycl::context)
ZELIT_OPENCL(queue, sycl::queue)
ZELIT_OPENCL(event, sycl::event)
ZELIT_OPENCL(bundle, Bundle)
ZELIT_OPENCL(kernel, sycl::kernel)

ZELIT_ENTRY zelit_opencl_platform(const sycl::device* device) {
  return guarded([&] { sycl::get_native<sycl::backend::opencl>(device->get_platform()); });
}

// These two make a copy from a handle, compare it with the original, and see whether SYCL's
// enumeration has changed. `out` is the copy of `device`, and is never released.
ZELIT_ENTRY zelit_make_platform(ze_driver_handle_t handle, const sycl::device* device,
                                int* is_equal, int* is_unchanged, sycl::device** out) {
  return guarded([&] {
    const auto before = sycl::platform::get_platforms();
    const auto made = sycl::make_platform<level_zero>(handle);
    *is_equal = made == device->get_platform();
    *is_unchanged = sycl::platform::get_platforms() == before;
    *out = new sycl::device(*device);
    for (const sycl::device& member : made.get_devices())
      if (sycl::get_native<level_zero>(member) == sycl::get_native<level_zero>(*device))
        **out = member;
  });
}

ZELIT_ENTRY zelit_make_device(ze_device_handle_t handle, const sycl::device* device, int* is_equal,
                              int* is_unchanged, sycl::device** out) {
  return guarded([&] {
    const auto before = sycl::device::get_devices();
    *out = new sycl::device(sycl::make_device<level_zero>(handle));
    *is_equal = **out == *device;
    *is_unchanged = sycl::device::get_devices() == before;
  });
}

ZELIT_ENTRY zelit_feature_macro(size_t* out) {
  *out = SYCL_EXT_ONEAPI_BACKEND_LEVEL_ZERO;
  return nullptr;
}

using Say = void (*)(const char* name, const char* text);

template <typename T> void say_native_type(Say say, const char* name) {
  const char* mangled = typeid(sycl::backend_return_t<level_zero, T>).name();
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr), std::free);
  say(name, text ? text.get() : mangled);
}

ZELIT_ENTRY zelit_native_types(Say say) {
  return guarded([&] {
    say_native_type<sycl::platform>(say, "platform");
    say_native_type<sycl::device>(say, "device");
    say_native_type<sycl::context>(say, "context");
    say_native_type<sycl::queue>(say, "queue");
    say_native_type<sycl::event>(say, "event");
    say_native_type<Bundle>(say, "kernel_bundle");
    say_native_type<sycl::kernel>(say, "kernel");
    say_native_type<sycl::buffer<int>>(say, "buffer");
    say_native_type<sycl::image<2>>(say, "image");
  });
}

ZELIT_ENTRY zelit_backend_version(const sycl::device* device, Say say) {
  return guarded([&] {
    say("backend_version", device->get_info<sycl::info::device::backend_version>().c_str());
  });
}

} // namespace bridge
