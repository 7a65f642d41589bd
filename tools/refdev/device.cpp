#include "device.hpp"

#include "allocation.hpp"
#include "query.hpp"

#include <ctime>

namespace refdev {
namespace {

constexpr uint32_t kIntelVendorId = 0x8086;
constexpr uint64_t kNanosecondsPerSecond = 1'000'000'000;
constexpr uint32_t kExecutionUnits = 8; // on each tile
constexpr uint32_t kTimestampBits = 63; // so that a caller's `1 << bits` is defined

} // namespace

void Device::requireQueueGroup(uint32_t ordinal) const {
  if (ordinal >= queueGroupCount())
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "there is no queue group " + std::to_string(ordinal));
}

std::string Device::number() const {
  return std::to_string(card) + (tile ? "." + std::to_string(*tile) : "");
}

ze_device_uuid_t Device::uuid() const {
  ze_device_uuid_t uuid;
  setText(uuid.id, "zelit " + number() + " " + preset.name);
  return uuid;
}

uint32_t Device::tileBits() const {
  return (tile ? 1u << *tile : (1u << preset.tiles) - 1) << card * preset.tiles;
}

uint64_t Device::share(uint64_t bytes, const Device* home) const {
  if (!home || !overlaps(*home))
    return 0;
  return home == root ? bytes / root->tileCount() : bytes;
}

uint64_t Device::unallocatedMemory() const {
  uint64_t left = memorySize();
  for (const Allocation* allocation : Allocation::all())
    if (allocation->origin().type == ZE_MEMORY_TYPE_DEVICE)
      left -= std::min(left, share(allocation->ownBytes(), allocation->origin().device));
  return left;
}

uint64_t Device::freeMemory() const {
  uint64_t left = memorySize();
  for (const Allocation* allocation : Allocation::all())
    left -= std::min(left, share(allocation->residentBytes(), allocation->origin().device));
  return left;
}

uint64_t deviceTime() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC_RAW, &now);
  return now.tv_sec * kNanosecondsPerSecond + now.tv_nsec;
}

ze_result_t zeDeviceGetRootDevice(ze_device_handle_t device, ze_device_handle_t* out) {
  const Device* root = lookUp<Device>(device)->root;
  required(out) = root ? root->handle : nullptr;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetSubDevices(ze_device_handle_t device, uint32_t* count,
                                  ze_device_handle_t* out) {
  const auto& subDevices = lookUp<Device>(device)->subDevices;
  return answerList(count, out, subDevices.data(), subDevices.size());
}

ze_result_t zeDeviceGetProperties(ze_device_handle_t handle, ze_device_properties_t* out) {
  const auto device = lookUp<Device>(handle);
  const std::string number = device->number();
  auto& properties = cleared(out);
  properties.type = ZE_DEVICE_TYPE_GPU; // the adapters ignore any other type
  properties.vendorId = kIntelVendorId;
  properties.deviceId = device->preset.pciDeviceId;
  properties.flags = device->preset.integrated ? ZE_DEVICE_PROPERTY_FLAG_INTEGRATED : 0u;
  if (device->root) {
    properties.flags |= ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE;
    properties.subdeviceId = *device->tile;
  }
  properties.coreClockRate = 1000;
  properties.maxMemAllocSize = kMaxAllocationSize;
  properties.maxHardwareContexts = 65536;
  properties.numThreadsPerEU = 8;
  properties.physicalEUSimdWidth = 8;
  properties.numEUsPerSubslice = kExecutionUnits;
  properties.numSubslicesPerSlice = 1;
  properties.numSlices = device->tileCount();
  properties.timerResolution =
      properties.stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2 ? kNanosecondsPerSecond : 1;
  properties.timestampValidBits = properties.kernelTimestampValidBits = kTimestampBits;
  properties.uuid = device->uuid();
  setText(properties.name, "zelit reference device " + number + " (" + device->preset.name + ")");
  if (auto* ip = chained<ze_device_ip_version_ext_t>(properties.pNext))
    ip->ipVersion = device->preset.ipVersion;
  if (auto* graphs = chained<ze_record_replay_graph_ext_properties_t>(properties.pNext))
    graphs->graphFlags =
        device->preset.hasGraphs() ? ZE_RECORD_REPLAY_GRAPH_EXT_FLAG_IMMUTABLE_GRAPH : 0u;
  if (auto* units = chained<ze_eu_count_ext_t>(properties.pNext))
    units->numTotalEUs = kExecutionUnits * device->tileCount();
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetComputeProperties(ze_device_handle_t device,
                                         ze_device_compute_properties_t* out) {
  lookUp<Device>(device);
  auto& properties = cleared(out);
  properties.maxTotalGroupSize = kMaxGroupSize;
  properties.maxGroupSizeX = properties.maxGroupSizeY = properties.maxGroupSizeZ = kMaxGroupSize;
  properties.maxGroupCountX = properties.maxGroupCountY = properties.maxGroupCountZ = UINT32_MAX;
  properties.maxSharedLocalMemory = 32 << 10;
  properties.numSubGroupSizes = std::size(kSubGroupSizes);
  std::copy_n(kSubGroupSizes, std::size(kSubGroupSizes), properties.subGroupSizes);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetModuleProperties(ze_device_handle_t device,
                                        ze_device_module_properties_t* out) {
  lookUp<Device>(device);
  auto& properties = cleared(out);
  properties.spirvVersionSupported = apiVersion(1, 4);
  properties.flags =
      ZE_DEVICE_MODULE_FLAG_FP16 | ZE_DEVICE_MODULE_FLAG_FP64 | ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS;
  properties.fp16flags = properties.fp32flags = properties.fp64flags =
      ZE_DEVICE_FP_FLAG_DENORM | ZE_DEVICE_FP_FLAG_INF_NAN | ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST |
      ZE_DEVICE_FP_FLAG_ROUND_TO_ZERO | ZE_DEVICE_FP_FLAG_ROUND_TO_INF | ZE_DEVICE_FP_FLAG_FMA;
  properties.maxArgumentsSize = 2048;
  properties.printfBufferSize = 1 << 20;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetCommandQueueGroupProperties(ze_device_handle_t device, uint32_t* count,
                                                   ze_command_queue_group_properties_t* groups) {
  const size_t wanted = itemsToWrite(count, groups, lookUp<Device>(device)->queueGroupCount());
  for (size_t ordinal = 0; ordinal < wanted; ++ordinal) {
    auto& group = cleared(&groups[ordinal]);
    group.flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
    if (ordinal == kComputeGroup)
      group.flags |= ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
    group.maxMemoryFillPatternSize = ordinal == kCopyGroup ? 4 : SIZE_MAX;
    group.numQueues = 1;
  }
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetMemoryProperties(ze_device_handle_t device, uint32_t* count,
                                        ze_device_memory_properties_t* out) {
  const uint64_t size = lookUp<Device>(device)->memorySize();
  if (itemsToWrite(count, out, 1)) {
    auto& memory = cleared(out);
    memory.maxClockRate = 1000;
    memory.maxBusWidth = 64;
    memory.totalSize = size;
    setText(memory.name, "DDR");
    if (auto* details = chained<ze_device_memory_ext_properties_t>(memory.pNext))
      cleared(details).physicalSize = size;
  }
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetMemoryAccessProperties(ze_device_handle_t device,
                                              ze_device_memory_access_properties_t* out) {
  lookUp<Device>(device);
  auto& access = cleared(out);
  access.hostAllocCapabilities = access.deviceAllocCapabilities =
      access.sharedSingleDeviceAllocCapabilities =
          ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetCacheProperties(ze_device_handle_t device, uint32_t* count,
                                       ze_device_cache_properties_t* out) {
  lookUp<Device>(device);
  if (itemsToWrite(count, out, 1))
    cleared(out).cacheSize = 1 << 20;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetVectorWidthPropertiesExt(ze_device_handle_t device, uint32_t* count,
                                                ze_device_vector_width_properties_ext_t* out) {
  lookUp<Device>(device);
  if (itemsToWrite(count, out, 1)) {
    auto& widths = cleared(out);
    widths.vector_width_size = 16;
    widths.preferred_vector_width_char = widths.native_vector_width_char = 16;
    widths.preferred_vector_width_short = widths.native_vector_width_short = 8;
    widths.preferred_vector_width_int = widths.native_vector_width_int = 4;
    widths.preferred_vector_width_long = widths.native_vector_width_long = 1;
    widths.preferred_vector_width_float = widths.native_vector_width_float = 1;
    widths.preferred_vector_width_double = widths.native_vector_width_double = 1;
    widths.preferred_vector_width_half = widths.native_vector_width_half = 8;
  }
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDevicePciGetPropertiesExt(ze_device_handle_t device, ze_pci_ext_properties_t* out) {
  auto& pci = cleared(out);
  pci.address.bus = lookUp<Device>(device)->card;
  pci.maxSpeed = {-1, -1, -1}; // unknown
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetP2PProperties(ze_device_handle_t device, ze_device_handle_t peer,
                                     ze_device_p2p_properties_t* out) {
  const bool reaches = lookUp<Device>(device)->reaches(*lookUp<Device>(peer));
  cleared(out).flags = reaches ? ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS : 0u;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceCanAccessPeer(ze_device_handle_t device, ze_device_handle_t peer,
                                  uint8_t* value) {
  required(value) = lookUp<Device>(device)->reaches(*lookUp<Device>(peer));
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceGetStatus(ze_device_handle_t device) {
  lookUp<Device>(device);
  return executionStatus();
}

ze_result_t zeDeviceGetGlobalTimestamps(ze_device_handle_t device, uint64_t* hostTimestamp,
                                        uint64_t* deviceTimestamp) {
  lookUp<Device>(device);
  required(hostTimestamp) = required(deviceTimestamp) = deviceTime();
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDeviceSynchronize(ze_device_handle_t handle) {
  const auto device = lookUp<Device>(handle);
  return hostWait([&] { return device->worker.idle(); }, kForever);
}

} // namespace refdev
