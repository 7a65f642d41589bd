// Asynchronous execution. Each queue and immediate list is a stream of commands that run in order.
// Each device has one thread, which takes turns among the streams whose next command can run.
#pragma once

#include "command.hpp"
#include "lock.hpp"

#include <list>

namespace refdev {

class Allocation;
struct Device;

struct SubmittedCommand {
  Command command;
  std::vector<Allocation*> allocations;
};

struct Stream {
  std::list<SubmittedCommand> pending; // the first may be running
  uint64_t completed = 0;

  // Waits for the commands submitted so far.
  ze_result_t synchronize(uint64_t timeoutNs) const;
  // Whether `next`, or a command before it, waits for an event. This looks at every one.
  bool wouldHold(const Command& next) const;
};

class Worker {
public:
  explicit Worker(const Device& device) : device_(device) {}

  void submit(const std::shared_ptr<Stream>& stream, Command command);
  bool idle() const { return streams_.empty(); }

private:
  using Streams = std::list<std::shared_ptr<Stream>>;

  [[noreturn]] void serve();
  Streams::iterator readyStream();
  void execute(const SubmittedCommand& submitted) const;

  const Device& device_;
  Streams streams_; // those with pending commands
  bool started_ = false;
};

// DEVICE_LOST once any command's work has failed, and success until then.
ze_result_t executionStatus();

// Waits as the synchronize calls do: gives NOT_READY on a timeout, else the execution status.
ze_result_t hostWait(const std::function<bool()>& done, uint64_t timeoutNs);

} // namespace refdev
