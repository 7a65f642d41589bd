#include "exec_queue.hpp"

#include "doorbell.hpp"
#include "opencl.hpp"
#include "report.hpp"

#include <csignal>
#include <thread>
#include <unistd.h>
#include <utility>

namespace card {
namespace {

// A driver that waits asks about a ban twice a second.
constexpr std::chrono::seconds kTimeToNoticeBan(2);

std::atomic<bool> banned;
thread_local bool servesQueue;

// exit() destroys its thread's variables first, so this runs before any library's exit handlers:
// those of the OpenCL runtime must not run while another thread is still starting it.
struct KernelsFinishBeforeExit {
  ~KernelsFinishBeforeExit() {
    if (gettid() == getpid())
      opencl::waitUntilIdle();
  }
};

// The program's signals are for its own threads.
template <class Work> void startThread(Work work) {
  sigset_t blocked, before;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL})
    sigdelset(&blocked, fault);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  std::thread(work).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

} // namespace

bool isQueueThread() {
  return servesQueue;
}

bool ExecQueue::isBanned() {
  return banned;
}

void ExecQueue::submit(Batch batch) {
  thread_local KernelsFinishBeforeExit guard;
  if (closed_)
    throw Errno{ECANCELED};
  const std::lock_guard<std::mutex> held(mutex_);
  batches_.push_back(std::move(batch));
  if (!std::exchange(started_, true))
    startThread([self = shared_from_this()] { self->serve(); });
  changed_.notify_one();
}

void ExecQueue::close() {
  const std::lock_guard<std::mutex> held(mutex_);
  closed_ = true;
  changed_.notify_one();
}

std::optional<Batch> ExecQueue::nextBatch() {
  std::unique_lock<std::mutex> held(mutex_);
  changed_.wait(held, [&] { return closed_ || !batches_.empty(); });
  if (closed_)
    return {};
  Batch batch = std::move(batches_.front());
  batches_.pop_front();
  return batch;
}

void ExecQueue::serve() {
  servesQueue = true;
  while (const std::optional<Batch> batch = nextBatch())
    run(*batch);
}

void ExecQueue::run(const Batch& batch) {
  for (streamer_.jump(batch.address); !closed_;) {
    try {
      streamer_.run();
      for (const UserFence& fence : batch.fences)
        streamer_.space().store(fence.address, fence.value);
      return doorbell::ring();
    } catch (const Stop& stop) {
      if (closed_)
        return;
      const bool isFirst = !banned;
      if (isFirst)
        report(stop);
      const bool isFatal = stop.kind == Stop::Kind::pageFault || stop.kind == Stop::Kind::reset;
      if (isFatal)
        close();
      banned = true;
      doorbell::ring();
      if (isFatal)
        return;
      // The card is at fault. A wait gets DEVICE_LOST; then the rest of the work runs, so that a
      // program that only polls an event doesn't poll for ever.
      if (isFirst)
        doorbell::waitUntil([&] { return closed_.load(); }, kTimeToNoticeBan);
    }
  }
}

} // namespace card
