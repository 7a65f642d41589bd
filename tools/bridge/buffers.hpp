// SYCL buffers over Level Zero allocations, with element size and dimensions chosen at run time.
#pragma once

#include "memory.hpp"

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <utility>

namespace bridge {

struct Buffer : Memory {
  // A sub-buffer of `rows` rows of dimension 0, from `first` on.
  virtual Buffer* part(size_t first, size_t rows) = 0;
  virtual void read(void* target, size_t bytes) = 0;
};

template <typename T, int N> struct TypedBuffer final : Buffer {
  explicit TypedBuffer(sycl::buffer<T, N> buffer) : buffer(std::move(buffer)) {}

  Buffer* copy() const override { return new TypedBuffer(buffer); }

  Buffer* part(size_t first, size_t rows) override {
    const auto [range, origin] = region({first, rows});
    return new TypedBuffer(sycl::buffer<T, N>(buffer, origin, range));
  }

  void read(void* target, size_t bytes) override {
    if (bytes > buffer.byte_size())
      throw std::length_error("the buffer is smaller than the allocation that it wraps");
    sycl::host_accessor accessor(buffer, sycl::read_only);
    std::memcpy(target, &accessor[sycl::id<N>()], bytes);
  }

  void bind(sycl::handler& handler, int index, Access access, Rows rows) override {
    const auto bind_as = [&](auto mode) {
      if (!rows.count)
        return handler.set_arg(index, sycl::accessor(buffer, handler, mode));
      const auto [range, origin] = region(rows);
      handler.set_arg(index, sycl::accessor(buffer, handler, range, origin, mode));
    };
    switch (access) {
    case Access::read:
      return bind_as(sycl::read_only);
    case Access::write:
      return bind_as(sycl::write_only);
    case Access::read_write:
      return bind_as(sycl::read_write);
    }
  }

  NativeGetter require(sycl::handler& handler) override {
    return [accessor = sycl::accessor(buffer, handler, sycl::read_only)](auto& interop) {
      return interop.template get_native_mem<level_zero>(accessor);
    };
  }

  std::pair<sycl::range<N>, sycl::id<N>> region(Rows rows) const {
    sycl::range<N> range = buffer.get_range();
    sycl::id<N> origin;
    range[0] = rows.count;
    origin[0] = rows.first;
    return {range, origin};
  }

  sycl::buffer<T, N> buffer;
};

// make_buffer gives one dimension, of the size that the driver reports for the allocation. That
// may be more than was asked for, and reinterpret wants the sizes equal.
template <int N, typename T> Buffer* reshaped(sycl::buffer<T, 1> flat, const size_t* shape) {
  const sycl::range<N> range = to_range<N>(shape);
  if (flat.size() > range.size())
    flat = sycl::buffer<T, 1>(flat, sycl::id<1>(0), sycl::range<1>(range.size()));
  return new TypedBuffer<T, N>(flat.template reinterpret<T, N>(range));
}

struct BufferRequest {
  void* memory;
  const sycl::context* context;
  Ownership ownership;
  const sycl::event* available;
  int dimensions;
  const size_t* shape;
};

template <typename T> Buffer* make_buffer(const BufferRequest& request) {
  using Input = sycl::backend_input_t<level_zero, sycl::buffer<T, 1>>;
  const Input input = with(Input{request.memory}, request.ownership);
  const auto flat =
      request.available
          ? sycl::make_buffer<level_zero, T, 1>(input, *request.context, *request.available)
          : sycl::make_buffer<level_zero, T, 1>(input, *request.context);
  switch (request.dimensions) {
  case 1:
    return new TypedBuffer<T, 1>(flat);
  case 2:
    return reshaped<2>(flat, request.shape);
  case 3:
    return reshaped<3>(flat, request.shape);
  }
  throw std::invalid_argument("a buffer has 1 to 3 dimensions");
}

// The runtime sees nothing of an element type but its size, so one type stands for each size.
ZELIT_ENTRY zelit_make_buffer(void* memory, const sycl::context* context, Ownership ownership,
                              const sycl::event* available, size_t item_size, int dimensions,
                              const size_t* shape, Buffer** out) {
  return guarded([&] {
    const BufferRequest request{memory, context, ownership, available, dimensions, shape};
    switch (item_size) {
    case 1:
      return *out = make_buffer<uint8_t>(request);
    case 4:
      return *out = make_buffer<uint32_t>(request);
    case 8:
      return *out = make_buffer<uint64_t>(request);
    }
    throw std::invalid_argument("an element has 1, 4 or 8 bytes");
  });
}

ZELIT_ENTRY zelit_sub_buffer(Buffer* buffer, size_t first, size_t rows, Buffer** out) {
  return guarded([&] { *out = buffer->part(first, rows); });
}

ZELIT_ENTRY zelit_read_buffer(Buffer* buffer, void* target, size_t bytes) {
  return guarded([&] { buffer->read(target, bytes); });
}

} // namespace bridge
