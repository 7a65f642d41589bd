// Command lists, and the appends that only synchronize or read the clock.
#include "command_list.hpp"

#include "context.hpp"
#include "faults.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace refdev {
namespace {

std::vector<std::shared_ptr<Signal>> signalsOf(uint32_t count, const ze_event_handle_t* events) {
  std::vector<std::shared_ptr<Signal>> signals;
  for (const auto& event : lookUpAll<Event>(count, events))
    signals.push_back(event->signal);
  return signals;
}

std::shared_ptr<CommandQueue> queueOfImmediate(const CommandList& list) {
  if (!list.queue)
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "the command list is not immediate");
  if (list.capture)
    refuse(ZE_RESULT_ERROR_GRAPH_CAPTURE_UNSUPPORTED, "the command list is capturing a graph");
  return list.queue;
}

} // namespace

ze_result_t CommandList::append(Command command, const EventArguments& events) {
  if (capture)
    return capture->append(std::move(command), events);
  if (closed)
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "the command list is closed");
  plantedFault().onAppend(command);
  // Waits are bound first: a command may wait for the very event that it signals.
  command.waits = signalsOf(events.waitCount, events.waits);
  const auto event = events.signal ? lookUp<Event>(events.signal) : nullptr;
  const auto counterEvent = event && event->counterBased ? event : nullptr;
  if (counterEvent) {
    if (!inOrder)
      refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT,
             "only an in-order list can signal a counter-based event");
    counterEvent->signal = std::make_shared<Signal>();
  }
  if (event)
    command.signal = event->signal;
  if (queue)
    return queue->submit({std::move(command)});
  recorded_.push_back({std::move(command), counterEvent});
  return ZE_RESULT_SUCCESS;
}

ze_result_t CommandList::appendRun(std::vector<Command> commands, const EventArguments& events) {
  Command gate;
  gate.waits = signalsOf(events.waitCount, events.waits);
  commands.insert(commands.begin(), std::move(gate));
  const ze_result_t result = queueOfImmediate(*this)->submit(std::move(commands));
  return result == ZE_RESULT_SUCCESS ? append({}, {events.signal}) : result;
}

void CommandList::replayInto(std::vector<Command>& commands) {
  if (std::exchange(hasRun_, true)) {
    renewCounterSignals();
    plantedFault().onReplay(commands);
  }
  for (const Recorded& recorded : recorded_) {
    if (recorded.counterEvent)
      recorded.counterEvent->signal = recorded.command.signal;
    commands.push_back(recorded.command);
  }
}

// Each run makes the list's counter-based events incomplete again.
void CommandList::renewCounterSignals() {
  for (Recorded& signaller : recorded_) {
    if (!signaller.counterEvent)
      continue;
    const auto renewed = std::make_shared<Signal>();
    const auto old = std::exchange(signaller.command.signal, renewed);
    for (Recorded& waiter : recorded_)
      std::replace(waiter.command.waits.begin(), waiter.command.waits.end(), old, renewed);
  }
}

void CommandList::reset() {
  recorded_.clear();
  closed = hasRun_ = false;
}

ze_result_t zeCommandListCreate(ze_context_handle_t context, ze_device_handle_t device,
                                const ze_command_list_desc_t* desc, ze_command_list_handle_t* out) {
  lookUp<Context>(context);
  const uint32_t group = required(desc).commandQueueGroupOrdinal;
  lookUp<Device>(device)->requireQueueGroup(group);
  required(out);
  const bool inOrder = desc->flags & ZE_COMMAND_LIST_FLAG_IN_ORDER;
  *out = publish(std::make_shared<CommandList>(group, inOrder, nullptr));
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListCreateImmediate(ze_context_handle_t context, ze_device_handle_t device,
                                         const ze_command_queue_desc_t* desc,
                                         ze_command_list_handle_t* out) {
  lookUp<Context>(context);
  const auto queue = std::make_shared<CommandQueue>(*lookUp<Device>(device), required(desc));
  required(out);
  const bool inOrder = desc->flags & ZE_COMMAND_QUEUE_FLAG_IN_ORDER;
  *out = publish(std::make_shared<CommandList>(queue->group, inOrder, queue));
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListDestroy(ze_command_list_handle_t list) {
  return destroy<CommandList>(list);
}

ze_result_t zeCommandListClose(ze_command_list_handle_t handle) {
  const auto list = lookUp<CommandList>(handle);
  list->closed = !list->queue;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListReset(ze_command_list_handle_t list) {
  lookUp<CommandList>(list)->reset();
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListIsImmediate(ze_command_list_handle_t list, uint8_t* immediate) {
  required(immediate) = lookUp<CommandList>(list)->queue != nullptr;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListHostSynchronize(ze_command_list_handle_t list, uint64_t timeout) {
  return queueOfImmediate(*lookUp<CommandList>(list))->stream->synchronize(timeout);
}

ze_result_t zeCommandListImmediateAppendCommandListsExp(
    ze_command_list_handle_t handle, uint32_t count, ze_command_list_handle_t* lists,
    ze_event_handle_t signal, uint32_t waitCount, ze_event_handle_t* waits) {
  const auto list = lookUp<CommandList>(handle);
  return list->appendRun(queueOfImmediate(*list)->commandsOf(count, lists),
                         {signal, waitCount, waits});
}

// Commands always run in order, so a barrier adds nothing to its events.
ze_result_t zeCommandListAppendBarrier(ze_command_list_handle_t list, ze_event_handle_t signal,
                                       uint32_t waitCount, ze_event_handle_t* waits) {
  return lookUp<CommandList>(list)->append({}, {signal, waitCount, waits});
}

ze_result_t zeCommandListAppendSignalEvent(ze_command_list_handle_t list, ze_event_handle_t event) {
  lookUp<Event>(event);
  return lookUp<CommandList>(list)->append({}, {event});
}

ze_result_t zeCommandListAppendWaitOnEvents(ze_command_list_handle_t list, uint32_t count,
                                            ze_event_handle_t* events) {
  return lookUp<CommandList>(list)->append({}, {nullptr, count, events});
}

ze_result_t zeCommandListAppendEventReset(ze_command_list_handle_t list, ze_event_handle_t event) {
  Command command;
  command.reset = lookUp<Event>(event)->manualSignal();
  return lookUp<CommandList>(list)->append(std::move(command), {});
}

ze_result_t zeCommandListAppendWriteGlobalTimestamp(ze_command_list_handle_t list,
                                                    uint64_t* destination, ze_event_handle_t signal,
                                                    uint32_t waitCount, ze_event_handle_t* waits) {
  Command command;
  command.kind = Command::Kind::timestamp;
  command.pointers = {&required(destination)};
  command.work = [destination] { *destination = deviceTime(); };
  return lookUp<CommandList>(list)->append(std::move(command), {signal, waitCount, waits});
}

ze_result_t zeCommandListAppendQueryKernelTimestamps(ze_command_list_handle_t list, uint32_t count,
                                                     ze_event_handle_t* handles, void* destination,
                                                     const size_t* offsets,
                                                     ze_event_handle_t signal, uint32_t waitCount,
                                                     ze_event_handle_t* waits) {
  char* const base = &required(static_cast<char*>(destination));
  std::vector<char*> places;
  for (size_t i = 0; i < count; ++i)
    places.push_back(base + (offsets ? offsets[i] : i * sizeof(ze_kernel_timestamp_result_t)));
  Command command;
  command.kind = Command::Kind::timestamp;
  command.pointers = {destination};
  command.work = [places, events = lookUpAll<Event>(count, handles)] {
    Locked locked;
    for (size_t i = 0; i < events.size(); ++i) {
      const ze_kernel_timestamp_result_t times = timestampsOf(*events[i]->signal);
      std::memcpy(places[i], &times, sizeof times);
    }
  };
  return lookUp<CommandList>(list)->append(std::move(command), {signal, waitCount, waits});
}

} // namespace refdev
