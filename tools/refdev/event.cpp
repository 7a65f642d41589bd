// Events and event pools.
#include "event.hpp"

#include "context.hpp"
#include "device.hpp"
#include "faults.hpp"
#include "query.hpp"

namespace refdev {
namespace {

struct EventPool : Object {
  using Handle = ze_event_pool_handle_t;
  static constexpr const char* kKind = "event pool";

  EventPool(uint32_t size, bool counterBased) : size(size), counterBased(counterBased) {}

  const uint32_t size;
  const bool counterBased;
};

ze_result_t createCounterBasedEvent(ze_context_handle_t context, ze_device_handle_t device,
                                    ze_event_handle_t& out) {
  lookUp<Context>(context);
  lookUp<Device>(device);
  out = publish(std::make_shared<Event>(/*counterBased=*/true));
  return ZE_RESULT_SUCCESS;
}

} // namespace

const std::shared_ptr<Signal>& Event::manualSignal() const {
  if (counterBased)
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT,
           "a counter-based event can't be reset, or signalled from the host");
  return signal;
}

ze_kernel_timestamp_result_t timestampsOf(const Signal& signal) {
  ze_kernel_timestamp_data_t times = {signal.start, signal.end};
  plantedFault().onKernelTimestamps(times);
  return {times, times};
}

ze_result_t zeEventPoolCreate(ze_context_handle_t context, const ze_event_pool_desc_t* desc,
                              uint32_t deviceCount, ze_device_handle_t* devices,
                              ze_event_pool_handle_t* out) {
  lookUp<Context>(context);
  lookUpAll<Device>(deviceCount, devices);
  required(out);
  if (required(desc).count == 0)
    refuse(ZE_RESULT_ERROR_INVALID_SIZE, "a pool needs at least one event");
  const bool counterBased = chained<ze_event_pool_counter_based_exp_desc_t>(desc->pNext);
  *out = publish(std::make_shared<EventPool>(desc->count, counterBased));
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventPoolDestroy(ze_event_pool_handle_t pool) {
  return destroy<EventPool>(pool);
}

ze_result_t zeEventCreate(ze_event_pool_handle_t handle, const ze_event_desc_t* desc,
                          ze_event_handle_t* out) {
  const auto pool = lookUp<EventPool>(handle);
  required(out);
  if (required(desc).index >= pool->size)
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "the index is outside the pool");
  *out = publish(std::make_shared<Event>(pool->counterBased));
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventCounterBasedCreate(ze_context_handle_t context, ze_device_handle_t device,
                                      const ze_event_counter_based_desc_t* desc,
                                      ze_event_handle_t* out) {
  required(desc);
  return createCounterBasedEvent(context, device, required(out));
}

ze_result_t zexCounterBasedEventCreate2(ze_context_handle_t context, ze_device_handle_t device,
                                        const zex_counter_based_event_desc_t* desc,
                                        ze_event_handle_t* out) {
  required(desc);
  return createCounterBasedEvent(context, device, required(out));
}

ze_result_t zeEventDestroy(ze_event_handle_t event) {
  return destroy<Event>(event);
}

ze_result_t zeEventHostSignal(ze_event_handle_t event) {
  const uint64_t now = deviceTime();
  *lookUp<Event>(event)->manualSignal() = {true, now, now};
  wakeWaiters();
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventHostReset(ze_event_handle_t event) {
  *lookUp<Event>(event)->manualSignal() = {};
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventHostSynchronize(ze_event_handle_t event, uint64_t timeout) {
  const auto signal = lookUp<Event>(event)->signal;
  return hostWait([&] { return signal->set; }, timeout);
}

ze_result_t zeEventQueryStatus(ze_event_handle_t event) {
  return zeEventHostSynchronize(event, 0);
}

ze_result_t zeEventQueryKernelTimestamp(ze_event_handle_t event,
                                        ze_kernel_timestamp_result_t* out) {
  const auto signal = lookUp<Event>(event)->signal;
  if (!signal->set)
    return ZE_RESULT_NOT_READY;
  required(out) = timestampsOf(*signal);
  return ZE_RESULT_SUCCESS;
}

} // namespace refdev
