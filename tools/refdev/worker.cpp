#include "worker.hpp"

#include "allocation.hpp"
#include "device.hpp"
#include "faults.hpp"

#include <algorithm>
#include <thread>

namespace refdev {
namespace {

bool deviceLost = false;

bool isWaiting(const Command& command) {
  return std::any_of(command.waits.begin(), command.waits.end(),
                     [](const auto& wait) { return !wait->set; });
}

void doWork(const Command& command) {
  std::string failure;
  try {
    Unlocked unlocked;
    command.work();
    return;
  } catch (const Refusal& refusal) {
    failure = refusal.reason;
  } catch (const std::exception& error) {
    failure = error.what();
  }
  if (!failure.empty())
    report("device lost: " + failure);
  deviceLost = true;
}

} // namespace

ze_result_t Stream::synchronize(uint64_t timeoutNs) const {
  const uint64_t goal = completed + pending.size();
  return hostWait([&] { return completed >= goal; }, timeoutNs);
}

bool Stream::wouldHold(const Command& next) const {
  return isWaiting(next) || std::any_of(pending.begin(), pending.end(), [](const auto& submitted) {
           return isWaiting(submitted.command);
         });
}

void Worker::submit(const std::shared_ptr<Stream>& stream, Command command) {
  if (!started_) {
    std::thread([this] { serve(); }).detach();
    started_ = true;
  }
  plantedFault().onSubmit(command);
  plantedFault().onQueued(command, *stream);
  std::vector<Allocation*> allocations;
  for (const void* pointer : command.pointers) {
    Allocation* allocation = Allocation::around(pointer);
    if (allocation && std::count(allocations.begin(), allocations.end(), allocation) == 0) {
      allocation->addUser();
      allocations.push_back(allocation);
    }
  }
  if (stream->pending.empty())
    streams_.push_back(stream);
  stream->pending.push_back({std::move(command), std::move(allocations)});
  wakeWaiters();
}

void Worker::serve() {
  Locked locked;
  for (;;) {
    Streams::iterator turn;
    waitUntil([&] { return (turn = readyStream()) != streams_.end(); });
    Stream& stream = **turn;
    execute(stream.pending.front());
    stream.pending.pop_front();
    ++stream.completed;
    if (stream.pending.empty())
      streams_.erase(turn);
    else
      streams_.splice(streams_.end(), streams_, turn);
    wakeWaiters();
  }
}

Worker::Streams::iterator Worker::readyStream() {
  return std::find_if(streams_.begin(), streams_.end(), [](const auto& stream) {
    return !isWaiting(stream->pending.front().command);
  });
}

void Worker::execute(const SubmittedCommand& submitted) const {
  const Command& command = submitted.command;
  const uint64_t start = deviceTime();
  if (command.work) {
    std::vector<Allocation*> opened = submitted.allocations;
    if (command.kind == Command::Kind::launch) // a kernel may follow pointers that it reads
      for (Allocation* allocation : Allocation::all())
        if (!allocation->freed() && allocation->reachableFrom(device_))
          opened.push_back(allocation);
    for (Allocation* allocation : opened)
      allocation->open();
    doWork(command);
    for (Allocation* allocation : opened)
      allocation->close();
  }
  for (Allocation* allocation : submitted.allocations) {
    if (allocation->freed())
      report("a command used " + hex(allocation->base()) + " after it was freed");
    allocation->removeUser();
  }
  if (command.reset)
    *command.reset = {};
  if (command.signal)
    *command.signal = {true, start, deviceTime()};
}

ze_result_t executionStatus() {
  return deviceLost ? ZE_RESULT_ERROR_DEVICE_LOST : ZE_RESULT_SUCCESS;
}

ze_result_t hostWait(const std::function<bool()>& done, uint64_t timeoutNs) {
  return waitUntil([&] { return deviceLost || done(); }, timeoutNs) ? executionStatus()
                                                                    : ZE_RESULT_NOT_READY;
}

} // namespace refdev
