// Images and samplers, and the appends that copy images.
#include "image.hpp"

#include "allocation.hpp"
#include "context.hpp"
#include "query.hpp"
#include "transfers.hpp"

namespace refdev {
namespace {

using namespace opencl;

constexpr uint32_t kMaxImageSide = 16384;
constexpr uint32_t kMaxImageDepth = 2048; // and each side of a 3-D image, and an array's length

[[noreturn]] void unsupportedFormat(const char* why) {
  refuse(ZE_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT, std::string("an image's channels ") + why);
}

struct Channels {
  ze_image_format_layout_t layout;
  size_t count;
  size_t bytes; // of each
};

Channels channelsOf(const ze_image_format_t& format) {
  constexpr Channels kKnown[] = {
      {ZE_IMAGE_FORMAT_LAYOUT_8, 1, 1},           {ZE_IMAGE_FORMAT_LAYOUT_16, 1, 2},
      {ZE_IMAGE_FORMAT_LAYOUT_32, 1, 4},          {ZE_IMAGE_FORMAT_LAYOUT_8_8, 2, 1},
      {ZE_IMAGE_FORMAT_LAYOUT_16_16, 2, 2},       {ZE_IMAGE_FORMAT_LAYOUT_32_32, 2, 4},
      {ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8, 4, 1},     {ZE_IMAGE_FORMAT_LAYOUT_16_16_16_16, 4, 2},
      {ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32, 4, 4},
  };
  for (const Channels& channels : kKnown)
    if (channels.layout == format.layout)
      return channels;
  unsupportedFormat("must be 1, 2 or 4, of 8, 16 or 32 bits each");
}

uint32_t channelOrder(const ze_image_format_t& format, size_t count) {
  const uint32_t swizzle[] = {format.x, format.y, format.z, format.w};
  for (uint32_t i = 0; i < count; ++i)
    if (swizzle[i] != ZE_IMAGE_FORMAT_SWIZZLE_R + i)
      unsupportedFormat("must be in the order R, G, B, A");
  return count == 1 ? CL_R : count == 2 ? CL_RG : CL_RGBA;
}

uint32_t channelType(const ze_image_format_t& format, size_t bytes) {
  // By ze_image_format_type_t, then for 1, 2 and 4 bytes.
  constexpr uint32_t kTypes[][3] = {
      {CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, CL_UNSIGNED_INT32},
      {CL_SIGNED_INT8, CL_SIGNED_INT16, CL_SIGNED_INT32},
      {CL_UNORM_INT8, CL_UNORM_INT16, 0},
      {CL_SNORM_INT8, CL_SNORM_INT16, 0},
      {0, CL_HALF_FLOAT, CL_FLOAT},
  };
  if (format.type >= std::size(kTypes) || kTypes[format.type][bytes / 2] == 0)
    unsupportedFormat("can't have that type at that size");
  return kTypes[format.type][bytes / 2];
}

ImageLayout shaped(const ze_image_desc_t& desc) {
  switch (desc.type) {
  case ZE_IMAGE_TYPE_1D:
    return {CL_MEM_OBJECT_IMAGE1D, {desc.width, 1, 1}};
  case ZE_IMAGE_TYPE_1DARRAY:
    return {CL_MEM_OBJECT_IMAGE1D_ARRAY, {desc.width, desc.arraylevels, 1}};
  case ZE_IMAGE_TYPE_2D:
    return {CL_MEM_OBJECT_IMAGE2D, {desc.width, desc.height, 1}};
  case ZE_IMAGE_TYPE_2DARRAY:
    return {CL_MEM_OBJECT_IMAGE2D_ARRAY, {desc.width, desc.height, desc.arraylevels}};
  case ZE_IMAGE_TYPE_3D:
    return {CL_MEM_OBJECT_IMAGE3D, {desc.width, desc.height, desc.depth}};
  case ZE_IMAGE_TYPE_BUFFER:
    refuse(missingCall("zeImageCreate"), "buffer images are not implemented");
  }
  refuse(ZE_RESULT_ERROR_INVALID_ENUMERATION, "the image type is unknown");
}

void requireImages(const Device& device) {
  if (!device.preset.images)
    refuse(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, "this device has no images");
}

ImageLayout layoutOn(const Device& device, const ze_image_desc_t& desc) {
  requireImages(device);
  if (desc.miplevels != 0)
    refuse(missingCall("zeImageCreate"), "mipmaps are not implemented");
  ImageLayout layout = shaped(desc);
  const auto [width, height, depth] = layout.extent;
  const size_t side = desc.type == ZE_IMAGE_TYPE_3D ? kMaxImageDepth : kMaxImageSide;
  const size_t rows = desc.type == ZE_IMAGE_TYPE_1DARRAY ? kMaxImageDepth : side;
  if (width > side || height > rows || depth > kMaxImageDepth || width * height * depth == 0)
    refuse(ZE_RESULT_ERROR_INVALID_SIZE, "the image is empty, or larger than the device's limits");
  const Channels channels = channelsOf(desc.format);
  layout.format = {channelOrder(desc.format, channels.count),
                   channelType(desc.format, channels.bytes)};
  layout.pixelSize = channels.count * channels.bytes;
  return layout;
}

// No region means the whole image.
Box boxInImage(ze_image_handle_t handle, const ze_image_region_t* region) {
  const auto image = lookUp<Image>(handle);
  const auto& extent = image->layout.extent;
  const size_t pixelSize = image->layout.pixelSize, pitch = extent[0] * pixelSize;
  Box box = {image->storage.base(), {}, extent, pitch, pitch * extent[1]};
  if (region) {
    box.origin = {region->originX, region->originY, region->originZ};
    box.size = {region->width, std::max(region->height, 1u), std::max(region->depth, 1u)};
  }
  for (size_t axis = 0; axis < 3; ++axis)
    if (box.origin[axis] + box.size[axis] > extent[axis])
      refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "the region runs past its image");
  box.origin[0] *= pixelSize;
  box.size[0] *= pixelSize;
  return box;
}

// Memory that holds the pixels of `other`; packed, where a pitch is 0.
Box boxLike(const Box& other, const void* memory, size_t pitch, size_t slicePitch) {
  pitch = pitch ? pitch : other.size[0];
  return {memory, {}, other.size, pitch, slicePitch ? slicePitch : pitch * other.size[1]};
}

} // namespace

ze_result_t zeDeviceGetImageProperties(ze_device_handle_t device,
                                       ze_device_image_properties_t* out) {
  auto& limits = cleared(out);
  if (lookUp<Device>(device)->preset.images) { // limits of zero mean that there are none
    limits.maxImageDims1D = limits.maxImageDims2D = kMaxImageSide;
    limits.maxImageDims3D = limits.maxImageArraySlices = kMaxImageDepth;
    limits.maxSamplers = 16;
    limits.maxReadImageArgs = limits.maxWriteImageArgs = 128;
  }
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeImageGetProperties(ze_device_handle_t device, const ze_image_desc_t* desc,
                                 ze_image_properties_t* out) {
  layoutOn(*lookUp<Device>(device), required(desc));
  cleared(out).samplerFilterFlags = ZE_IMAGE_SAMPLER_FILTER_FLAG_POINT;
  if (desc->format.type != ZE_IMAGE_FORMAT_TYPE_UINT &&
      desc->format.type != ZE_IMAGE_FORMAT_TYPE_SINT)
    out->samplerFilterFlags |= ZE_IMAGE_SAMPLER_FILTER_FLAG_LINEAR;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeImageCreate(ze_context_handle_t context, ze_device_handle_t handle,
                          const ze_image_desc_t* desc, ze_image_handle_t* out) {
  lookUp<Context>(context);
  const auto device = lookUp<Device>(handle);
  const ImageLayout layout = layoutOn(*device, required(desc));
  required(out);
  const size_t size = layout.extent[0] * layout.extent[1] * layout.extent[2] * layout.pixelSize;
  if (size > std::min(kMaxAllocationSize, device->unallocatedMemory()))
    return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  Allocation* storage = Allocation::create({ZE_MEMORY_TYPE_DEVICE, nullptr, device.get()}, size, 0);
  if (!storage)
    return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
  *out = publish(std::make_shared<Image>(layout, *storage));
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeImageDestroy(ze_image_handle_t image) {
  lookUp<Image>(image)->storage.free();
  return destroy<Image>(image);
}

ze_result_t zeContextMakeImageResident(ze_context_handle_t context, ze_device_handle_t device,
                                       ze_image_handle_t image) {
  return zeContextMakeMemoryResident(context, device, lookUp<Image>(image)->storage.base(), 0);
}

ze_result_t zeContextEvictImage(ze_context_handle_t context, ze_device_handle_t device,
                                ze_image_handle_t image) {
  return zeContextEvictMemory(context, device, lookUp<Image>(image)->storage.base(), 0);
}

ze_result_t zeSamplerCreate(ze_context_handle_t context, ze_device_handle_t device,
                            const ze_sampler_desc_t* desc, ze_sampler_handle_t* out) {
  // By ze_sampler_address_mode_t. The two APIs mean different things by a plain "clamp".
  constexpr uint32_t kAddressing[] = {CL_ADDRESS_NONE, CL_ADDRESS_REPEAT, CL_ADDRESS_CLAMP_TO_EDGE,
                                      CL_ADDRESS_CLAMP, CL_ADDRESS_MIRRORED_REPEAT};
  constexpr uint32_t kFilters[] = {CL_FILTER_NEAREST, CL_FILTER_LINEAR};
  lookUp<Context>(context);
  requireImages(*lookUp<Device>(device));
  required(out);
  if (required(desc).addressMode >= std::size(kAddressing) ||
      desc->filterMode >= std::size(kFilters))
    refuse(ZE_RESULT_ERROR_INVALID_ENUMERATION, "the address mode or the filter mode is unknown");
  *out = publish(std::make_shared<Sampler>(Sampling{
      desc->isNormalized != 0, kAddressing[desc->addressMode], kFilters[desc->filterMode]}));
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeSamplerDestroy(ze_sampler_handle_t sampler) {
  return destroy<Sampler>(sampler);
}

ze_result_t zeCommandListAppendImageCopy(ze_command_list_handle_t list,
                                         ze_image_handle_t destination, ze_image_handle_t source,
                                         ze_event_handle_t signal, uint32_t waitCount,
                                         ze_event_handle_t* waits) {
  return zeCommandListAppendImageCopyRegion(list, destination, source, nullptr, nullptr, signal,
                                            waitCount, waits);
}

ze_result_t zeCommandListAppendImageCopyRegion(
    ze_command_list_handle_t list, ze_image_handle_t destination, ze_image_handle_t source,
    const ze_image_region_t* destinationRegion, const ze_image_region_t* sourceRegion,
    ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t* waits) {
  const Box to = boxInImage(destination, destinationRegion);
  return appendBoxCopy(list, to, boxInImage(source, sourceRegion), {signal, waitCount, waits});
}

ze_result_t zeCommandListAppendImageCopyToMemory(ze_command_list_handle_t list, void* destination,
                                                 ze_image_handle_t source,
                                                 const ze_image_region_t* region,
                                                 ze_event_handle_t signal, uint32_t waitCount,
                                                 ze_event_handle_t* waits) {
  return zeCommandListAppendImageCopyToMemoryExt(list, destination, source, region, 0, 0, signal,
                                                 waitCount, waits);
}

ze_result_t zeCommandListAppendImageCopyToMemoryExt(ze_command_list_handle_t list,
                                                    void* destination, ze_image_handle_t source,
                                                    const ze_image_region_t* region, uint32_t pitch,
                                                    uint32_t slicePitch, ze_event_handle_t signal,
                                                    uint32_t waitCount, ze_event_handle_t* waits) {
  const Box from = boxInImage(source, region);
  return appendBoxCopy(list, boxLike(from, destination, pitch, slicePitch), from,
                       {signal, waitCount, waits});
}

ze_result_t zeCommandListAppendImageCopyFromMemory(ze_command_list_handle_t list,
                                                   ze_image_handle_t destination,
                                                   const void* source,
                                                   const ze_image_region_t* region,
                                                   ze_event_handle_t signal, uint32_t waitCount,
                                                   ze_event_handle_t* waits) {
  return zeCommandListAppendImageCopyFromMemoryExt(list, destination, source, region, 0, 0, signal,
                                                   waitCount, waits);
}

ze_result_t zeCommandListAppendImageCopyFromMemoryExt(
    ze_command_list_handle_t list, ze_image_handle_t destination, const void* source,
    const ze_image_region_t* region, uint32_t pitch, uint32_t slicePitch, ze_event_handle_t signal,
    uint32_t waitCount, ze_event_handle_t* waits) {
  const Box to = boxInImage(destination, region);
  return appendBoxCopy(list, to, boxLike(to, source, pitch, slicePitch),
                       {signal, waitCount, waits});
}

} // namespace refdev
