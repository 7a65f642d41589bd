// An exec queue: batch buffers, run in order by a thread of its own. The driver submits one ring
// and then feeds it through a semaphore, so a batch may last as long as the process.
#pragma once

#include "streamer.hpp"

#include <atomic>
#include <condition_variable>
#include <deque>

namespace card {

struct UserFence {
  uint64_t address, value;
};

struct Batch {
  uint64_t address;
  std::vector<UserFence> fences; // written when it ends
};

// Whether this thread is one that serves a queue.
bool isQueueThread();

class ExecQueue : public std::enable_shared_from_this<ExecQueue> {
public:
  explicit ExecQueue(std::shared_ptr<AddressSpace> space) : streamer_(std::move(space), closed_) {}

  void submit(Batch batch);
  void close();

  // Once a command has stopped, every queue counts as banned: another may be waiting for that one,
  // and the driver asks only about the queue that it waits for.
  static bool isBanned();

private:
  void serve();
  std::optional<Batch> nextBatch();
  void run(const Batch& batch);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Batch> batches_;
  bool started_ = false;
  std::atomic<bool> closed_ = false;
  Streamer streamer_;
};

} // namespace card
