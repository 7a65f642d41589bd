// A kernel's images and samplers. The card tiles nothing: whatever layout the driver chose, rows
// lie one after another, a pitch apart. Only the card reads a tiled image, so no one can tell.
#pragma once

#include "opencl.hpp"
#include "streamer.hpp"

#include <list>

namespace card {

// The images of one launch. The CPU works on a packed copy of each.
class Images {
public:
  explicit Images(const AddressSpace& space) : space_(space) {}

  // From the RENDER_SURFACE_STATE at this address.
  opencl::Argument bind(const spirv::Parameter& parameter, uint64_t surfaceState);

  // Those that the kernel changed.
  void writeBack() const;

private:
  struct Copy {
    uint64_t rowSize;
    std::vector<uint64_t> rows; // their addresses
    std::string pixels, before;
  };

  const AddressSpace& space_;
  std::list<Copy> copies_;
};

// From the SAMPLER_STATE at this address.
opencl::Sampling samplingAt(const AddressSpace& space, uint64_t samplerState);

} // namespace card
