// SYCL images over Level Zero images. A pixel is four signed 32-bit channels.
#pragma once

#include "memory.hpp"

#include <stdexcept>

namespace bridge {

template <int N> struct Image final : Memory {
  explicit Image(sycl::image<N> image) : image(std::move(image)) {}

  Memory* copy() const override { return new Image(image); }

  void bind(sycl::handler& handler, int index, Access access, Rows) override {
    if (access == Access::read)
      return handler.set_arg(index, accessor<sycl::access::mode::read>(handler));
    handler.set_arg(index, accessor<sycl::access::mode::write>(handler));
  }

  NativeGetter require(sycl::handler& handler) override {
    return [pixels = accessor<sycl::access::mode::read>(handler)](auto& interop) {
      return interop.template get_native_mem<level_zero>(pixels);
    };
  }

  template <sycl::access::mode Mode> auto accessor(sycl::handler& handler) {
    return image.template get_access<sycl::int4, Mode>(handler);
  }

  sycl::image<N> image;
};

template <int N>
Memory* make_image(ze_image_handle_t handle, const sycl::context& context, Ownership ownership,
                   const sycl::event* available, const size_t* extents) {
  using Input = sycl::backend_input_t<level_zero, sycl::image<N>>;
  const Input input = with(Input{handle, sycl::image_channel_order::rgba,
                                 sycl::image_channel_type::signed_int32, to_range<N>(extents)},
                           ownership);
  return new Image<N>(available ? sycl::make_image<level_zero, N>(input, context, *available)
                                : sycl::make_image<level_zero, N>(input, context));
}

// `extents` has the width first.
ZELIT_ENTRY zelit_make_image(ze_image_handle_t handle, const sycl::context* context,
                             Ownership ownership, const sycl::event* available, int dimensions,
                             const size_t* extents, Memory** out) {
  return guarded([&] {
    switch (dimensions) {
    case 1:
      return *out = make_image<1>(handle, *context, ownership, available, extents);
    case 2:
      return *out = make_image<2>(handle, *context, ownership, available, extents);
    case 3:
      return *out = make_image<3>(handle, *context, ownership, available, extents);
    }
    throw std::invalid_argument("an image has 1 to 3 dimensions");
  });
}

} // namespace bridge
