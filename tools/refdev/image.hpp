#pragma once

#include "handles.hpp"
#include "opencl.hpp"

namespace refdev {

class Allocation;

// An image's pixels lie packed in a device allocation of no context, and so are hidden, poisoned
// and lost under pending work as any other's.
struct Image : Object {
  using Handle = ze_image_handle_t;
  static constexpr const char* kKind = "image";

  Image(const opencl::ImageLayout& layout, Allocation& storage)
      : layout(layout), storage(storage) {}

  const opencl::ImageLayout layout;
  Allocation& storage;
};

struct Sampler : Object {
  using Handle = ze_sampler_handle_t;
  static constexpr const char* kKind = "sampler";

  explicit Sampler(const opencl::Sampling& sampling) : sampling(sampling) {}

  const opencl::Sampling sampling;
};

} // namespace refdev
