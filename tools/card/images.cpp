#include "images.hpp"

#include "report.hpp"

namespace card {
namespace {

using namespace opencl;

enum SurfaceType : uint32_t { k1D, k2D, k3D, kBuffer = 4 };

constexpr struct Format {
  uint32_t type, channelSize;
  uint32_t codes[3]; // with one, two and four channels
} kFormats[] = {
    {CL_UNORM_INT8, 1, {0x140, 0x106, 0xc7}},  {CL_SNORM_INT8, 1, {0x141, 0x107, 0xc9}},
    {CL_SIGNED_INT8, 1, {0x142, 0x108, 0xca}}, {CL_UNSIGNED_INT8, 1, {0x143, 0x109, 0xcb}},
    {CL_UNORM_INT16, 2, {0x10a, 0xcc, 0x80}},  {CL_SNORM_INT16, 2, {0x10b, 0xcd, 0x81}},
    {CL_SIGNED_INT16, 2, {0x10c, 0xce, 0x82}}, {CL_UNSIGNED_INT16, 2, {0x10d, 0xcf, 0x83}},
    {CL_HALF_FLOAT, 2, {0x10e, 0xd0, 0x84}},   {CL_SIGNED_INT32, 4, {0xd6, 0x86, 0x1}},
    {CL_UNSIGNED_INT32, 4, {0xd7, 0x87, 0x2}}, {CL_FLOAT, 4, {0xd8, 0x85, 0x0}},
};

Command stateAt(const AddressSpace& space, uint64_t address, size_t length) {
  std::vector<uint32_t> words(length);
  space.read(address, words.data(), length * sizeof(uint32_t));
  return Command(words);
}

void setFormat(ImageLayout& layout, const Command& surface) {
  constexpr uint32_t kOrders[] = {CL_R, CL_RG, CL_RGBA}, kSelectRed = 4;
  for (const Format& format : kFormats) {
    for (uint32_t i = 0; i < 3; ++i) {
      if (format.codes[i] != surface.bits(0, 18, 26))
        continue;
      for (uint32_t channel = 0; channel < 1u << i; ++channel)
        if (surface.bits(7, 25 - 3 * channel, 27 - 3 * channel) != kSelectRed + channel)
          unsupported("the emulated card doesn't reorder an image's channels");
      layout.format = {kOrders[i], format.type};
      layout.pixelSize = format.channelSize << i;
      return;
    }
  }
  unsupported("the emulated card lacks the image format " + hex(surface.bits(0, 18, 26)));
}

// The kernel's, which needn't be the surface's: the driver copies all images as if they were 3-D.
uint32_t typeOf(const spirv::Parameter& parameter) {
  if (parameter.dimensions == 1)
    return parameter.layered ? CL_MEM_OBJECT_IMAGE1D_ARRAY : CL_MEM_OBJECT_IMAGE1D;
  if (parameter.dimensions == 2)
    return parameter.layered ? CL_MEM_OBJECT_IMAGE2D_ARRAY : CL_MEM_OBJECT_IMAGE2D;
  return CL_MEM_OBJECT_IMAGE3D;
}

} // namespace

Argument Images::bind(const spirv::Parameter& parameter, uint64_t surfaceState) {
  const Command surface = stateAt(space_, surfaceState, 16);
  const uint32_t type = surface.bits(0, 29, 31);
  if (type > kBuffer)
    throw Stop{Stop::Kind::pageFault, "a kernel's image has no surface state at " +
                                          hex(surfaceState) +
                                          ". It may be another device's image."};
  if (type > k3D || parameter.dimensions > 3 || surface.bits(5, 0, 7) || surface.bits(5, 21, 31) ||
      surface.bits(4, 18, 28))
    unsupported("the emulated card has plain 1-D, 2-D and 3-D images and arrays, and no buffer "
                "images, mipmaps or views of a part");
  const size_t width = surface.bits(2, 0, 13) + 1, height = surface.bits(2, 16, 29) + 1,
               depth = surface.bits(3, 21, 31) + 1;
  ImageLayout layout = {typeOf(parameter), {width, height, depth}};
  if (type == k1D)
    layout.extent = {width, depth, 1};
  setFormat(layout, surface);

  Copy& copy = copies_.emplace_back();
  copy.rowSize = width * layout.pixelSize;
  const uint64_t pitch = surface.bits(3, 0, 17) + 1;
  const bool layersAreRows = type == k1D && surface.bits(0, 12, 13) == 0; // if it isn't tiled
  const uint64_t rowsInSlice = layersAreRows ? 1 : surface.bits(1, 0, 14) * 4;
  for (size_t z = 0; z < depth; ++z)
    for (size_t y = 0; y < height; ++y)
      copy.rows.push_back(surface.qword(8) + (z * rowsInSlice + y) * pitch);
  copy.pixels.resize(copy.rows.size() * copy.rowSize);
  for (size_t row = 0; row < copy.rows.size(); ++row)
    space_.read(copy.rows[row], &copy.pixels[row * copy.rowSize], copy.rowSize);
  copy.before = copy.pixels;
  const char* pixels = copy.pixels.data();
  return {parameter.kind, {reinterpret_cast<const char*>(&pixels), sizeof pixels}, layout};
}

void Images::writeBack() const {
  for (const Copy& copy : copies_)
    for (size_t row = 0, at = 0; row < copy.rows.size(); ++row, at += copy.rowSize)
      if (copy.pixels.compare(at, copy.rowSize, copy.before, at, copy.rowSize) != 0)
        space_.write(copy.rows[row], &copy.pixels[at], copy.rowSize);
}

Sampling samplingAt(const AddressSpace& space, uint64_t samplerState) {
  constexpr uint32_t kAddressing[] = {CL_ADDRESS_REPEAT,
                                      CL_ADDRESS_MIRRORED_REPEAT,
                                      CL_ADDRESS_CLAMP_TO_EDGE,
                                      0,
                                      CL_ADDRESS_CLAMP,
                                      0,
                                      0,
                                      0};
  const Command sampler = stateAt(space, samplerState, 4);
  const uint32_t mode = sampler.bits(3, 6, 8);
  if (!kAddressing[mode])
    unknown("the sampler's addressing mode " + std::to_string(mode));
  return {!sampler.bit(3, 10), kAddressing[mode],
          sampler.bits(0, 17, 19) ? CL_FILTER_LINEAR : CL_FILTER_NEAREST};
}

} // namespace card
