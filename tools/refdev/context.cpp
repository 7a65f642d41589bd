#include "context.hpp"

#include "allocation.hpp"
#include "device.hpp"
#include "driver.hpp"
#include "faults.hpp"

namespace refdev {

ze_result_t zeContextCreate(ze_driver_handle_t driver, const ze_context_desc_t* desc,
                            ze_context_handle_t* out) {
  return zeContextCreateEx(driver, desc, 0, nullptr, out);
}

ze_result_t zeContextCreateEx(ze_driver_handle_t driver, const ze_context_desc_t* desc,
                              uint32_t deviceCount, ze_device_handle_t* devices,
                              ze_context_handle_t* out) {
  lookUp<Driver>(driver);
  required(desc);
  required(out);
  lookUpAll<Device>(deviceCount, devices);
  *out = publish(std::make_shared<Context>());
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeContextDestroy(ze_context_handle_t handle) {
  const auto context = lookUp<Context>(handle);
  if (context->isDefault)
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "the default context belongs to the driver");
  for (Allocation* allocation : Allocation::all())
    if (allocation->live() && allocation->origin().context == context.get())
      allocation->free();
  return destroy<Context>(handle);
}

ze_result_t zeContextGetStatus(ze_context_handle_t context) {
  lookUp<Context>(context);
  return executionStatus();
}

ze_result_t zeContextMakeMemoryResident(ze_context_handle_t context, ze_device_handle_t device,
                                        void* pointer, size_t) {
  lookUp<Context>(context);
  Allocation& allocation = Allocation::requireLive(pointer);
  const auto target = lookUp<Device>(device);
  plantedFault().onMakeResident(allocation, *target);
  allocation.setResident(*target, true);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeContextEvictMemory(ze_context_handle_t context, ze_device_handle_t device,
                                 void* pointer, size_t) {
  lookUp<Context>(context);
  Allocation::requireLive(pointer).setResident(*lookUp<Device>(device), false);
  return ZE_RESULT_SUCCESS;
}

} // namespace refdev
