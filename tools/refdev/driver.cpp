#include "driver.hpp"

#include "context.hpp"
#include "device.hpp"
#include "dispatch.hpp"
#include "faults.hpp"
#include "hierarchy.hpp"
#include "query.hpp"

#include <utility>

namespace refdev {
namespace {

Driver& startDriver() {
  const auto driver = std::make_shared<Driver>(selectedPreset());
  driver->devices = createDevices(driver->preset);
  if (driver->devices.empty())
    refuse(ZE_RESULT_ERROR_UNINITIALIZED, "ZE_AFFINITY_MASK hides every device");
  driver->defaultContext = publish(std::make_shared<Context>(/*isDefault=*/true));
  driver->handle = publish(driver);
  return *driver;
}

Driver& theDriver() {
  static Driver* driver;
  static bool tried;
  if (!std::exchange(tried, true))
    driver = &startDriver();
  if (!driver)
    refuse(ZE_RESULT_ERROR_UNINITIALIZED); // the first attempt said why
  plantedFault().onFindDriver();
  return *driver;
}

} // namespace

ze_result_t zeInit(uint32_t flags) {
  if (flags != 0 && !(flags & ZE_INIT_FLAG_GPU_ONLY))
    return ZE_RESULT_ERROR_UNINITIALIZED;
  theDriver();
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeInitDrivers(uint32_t* count, ze_driver_handle_t* drivers,
                          ze_init_driver_type_desc_t* desc) {
  if (required(desc).flags & ZE_INIT_DRIVER_TYPE_FLAG_GPU)
    return zeDriverGet(count, drivers);
  required(count) = 0;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDriverGet(uint32_t* count, ze_driver_handle_t* drivers) {
  return answerList(count, drivers, &theDriver().handle, 1);
}

ze_result_t zeDriverGetApiVersion(ze_driver_handle_t driver, uint32_t* version) {
  required(version) = lookUp<Driver>(driver)->preset.apiVersion;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDriverGetProperties(ze_driver_handle_t driver, ze_driver_properties_t* out) {
  const Preset& preset = lookUp<Driver>(driver)->preset;
  auto& properties = cleared(out);
  setText(properties.uuid.id, std::string("zelit ") + preset.name);
  properties.driverVersion = preset.driverVersion;
  if (auto* ddi = chained<ze_driver_ddi_handles_ext_properties_t>(properties.pNext))
    ddi->flags = preset.ddiHandles ? ZE_DRIVER_DDI_HANDLE_EXT_FLAG_DDI_HANDLE_EXT_SUPPORTED : 0u;
  if (auto* frees = chained<ze_driver_memory_free_ext_properties_t>(properties.pNext))
    frees->freePolicies = ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE |
                          ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_DEFER_FREE;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDriverGetIpcProperties(ze_driver_handle_t driver, ze_driver_ipc_properties_t* out) {
  lookUp<Driver>(driver);
  cleared(out).flags = ZE_IPC_PROPERTY_FLAG_MEMORY;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeDriverGetExtensionProperties(ze_driver_handle_t driver, uint32_t* count,
                                           ze_driver_extension_properties_t* out) {
  std::vector<ze_driver_extension_properties_t> extensions = {
      {"ZE_experimental_event_pool_counter_based", apiVersion(1, 0)},
      {"ZE_experimental_global_offset", apiVersion(1, 0)},
      {"ZE_experimental_immediate_command_list_append", apiVersion(1, 0)},
      {"ZE_experimental_module_program", apiVersion(1, 0)},
      {"ZE_experimental_relaxed_allocation_limits", apiVersion(1, 0)},
      {"ZE_extension_device_ip_version", apiVersion(1, 0)},
      {"ZE_extension_eu_count", apiVersion(1, 0)},
      {"ZE_extension_memory_free_policies", apiVersion(1, 0)},
      {"ZE_extension_pci_properties", apiVersion(1, 0)},
  };
  if (lookUp<Driver>(driver)->preset.ddiHandles)
    extensions.push_back({"ZE_extension_driver_ddi_handles", apiVersion(1, 1)});
  if (lookUp<Driver>(driver)->preset.hasGraphs())
    extensions.push_back({"ZE_extension_record_replay_graph", apiVersion(1, 0)});
  return answerList(count, out, extensions.data(), extensions.size());
}

ze_result_t zeDriverGetExtensionFunctionAddress(ze_driver_handle_t driver, const char* name,
                                                void** address) {
  lookUp<Driver>(driver);
  required(address) = extensionFunction(&required(name));
  return *address ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

ze_result_t zeDriverGetLastErrorDescription(ze_driver_handle_t driver, const char** text) {
  lookUp<Driver>(driver);
  return zerGetLastErrorDescription(text);
}

ze_context_handle_t zeDriverGetDefaultContext(ze_driver_handle_t driver) {
  return lookUp<Driver>(driver)->defaultContext;
}

ze_result_t zeDeviceGet(ze_driver_handle_t driver, uint32_t* count, ze_device_handle_t* out) {
  const auto& devices = lookUp<Driver>(driver)->devices;
  return answerList(count, out, devices.data(), devices.size());
}

ze_result_t zerGetLastErrorDescription(const char** text) {
  required(text) = lastError();
  return ZE_RESULT_SUCCESS;
}

uint32_t zerTranslateDeviceHandleToIdentifier(ze_device_handle_t device) {
  lookUp<Device>(device);
  const auto& devices = theDriver().devices;
  return std::find(devices.begin(), devices.end(), device) - devices.begin();
}

ze_device_handle_t zerTranslateIdentifierToDeviceHandle(uint32_t identifier) {
  const auto& devices = theDriver().devices;
  return identifier < devices.size() ? devices[identifier] : nullptr;
}

ze_context_handle_t zerGetDefaultContext() {
  return theDriver().defaultContext;
}

} // namespace refdev
