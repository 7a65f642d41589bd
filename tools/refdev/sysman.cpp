// As much of sysman as tells a device's free memory. Its driver and device handles are the core's.
#include "device.hpp"
#include "driver.hpp"
#include "faults.hpp"
#include "query.hpp"

namespace refdev {
namespace {

struct MemoryModule : Object {
  using Handle = zes_mem_handle_t;
  static constexpr const char* kKind = "memory module";

  explicit MemoryModule(const Device& device) : device(device) {}

  const Device& device;
};

// The parts of a device that have a memory module each.
std::vector<std::shared_ptr<Device>> tilesOf(ze_device_handle_t device) {
  const auto& subDevices = lookUp<Device>(device)->subDevices;
  return subDevices.empty() ? lookUpAll<Device>(1, &device)
                            : lookUpAll<Device>(subDevices.size(), subDevices.data());
}

} // namespace

ze_result_t zesInit(uint32_t) {
  return zeInit(0);
}

ze_result_t zesDriverGet(uint32_t* count, ze_driver_handle_t* drivers) {
  return zeDriverGet(count, drivers);
}

ze_result_t zesDeviceGet(ze_driver_handle_t driver, uint32_t* count, ze_device_handle_t* devices) {
  return zeDeviceGet(driver, count, devices);
}

ze_result_t zesDriverGetDeviceByUuidExp(ze_driver_handle_t driver, zes_uuid_t uuid,
                                        ze_device_handle_t* out, uint8_t* onSubdevice,
                                        uint32_t* subdeviceId) {
  const auto matches = [&](const Device& device) {
    return std::memcmp(device.uuid().id, uuid.id, sizeof uuid.id) == 0;
  };
  for (const ze_device_handle_t handle : lookUp<Driver>(driver)->devices) {
    const auto device = lookUp<Device>(handle);
    for (const auto& tile : tilesOf(handle)) {
      if (matches(*device) || matches(*tile)) {
        required(out) = handle;
        required(onSubdevice) = !matches(*device);
        required(subdeviceId) = *onSubdevice ? *tile->tile : 0;
        return ZE_RESULT_SUCCESS;
      }
    }
  }
  return ZE_RESULT_ERROR_INVALID_ARGUMENT; // callers ask each driver in turn
}

ze_result_t zesDeviceEnumMemoryModules(ze_device_handle_t handle, uint32_t* count,
                                       zes_mem_handle_t* modules) {
  std::vector<zes_mem_handle_t> all;
  for (const auto& tile : tilesOf(handle)) {
    if (!tile->memoryModule)
      tile->memoryModule = publish(std::make_shared<MemoryModule>(*tile));
    all.push_back(tile->memoryModule);
  }
  size_t available = all.size();
  plantedFault().onMemoryModules(available);
  return answerList(count, modules, all.data(), available);
}

ze_result_t zesMemoryGetProperties(zes_mem_handle_t module, zes_mem_properties_t* out) {
  const Device& device = lookUp<MemoryModule>(module)->device;
  auto& properties = cleared(out);
  properties.type = ZES_MEM_TYPE_DDR;
  properties.onSubdevice = device.root != nullptr;
  properties.subdeviceId = device.root ? *device.tile : 0;
  properties.location = device.preset.integrated ? ZES_MEM_LOC_SYSTEM : ZES_MEM_LOC_DEVICE;
  properties.physicalSize = device.memorySize();
  properties.busWidth = properties.numChannels = -1; // unknown
  return ZE_RESULT_SUCCESS;
}

ze_result_t zesMemoryGetState(zes_mem_handle_t module, zes_mem_state_t* out) {
  const Device& device = lookUp<MemoryModule>(module)->device;
  auto& state = cleared(out);
  state.health = ZES_MEM_HEALTH_OK;
  state.size = device.memorySize();
  state.free = device.freeMemory();
  plantedFault().onMemoryState(device, state);
  return ZE_RESULT_SUCCESS;
}

} // namespace refdev
