#include "lock.hpp"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <pthread.h>

namespace refdev {
namespace {

struct Monitor {
  std::mutex mutex;
  std::condition_variable_any changed;
};

// Longer timeouts, of a century or more, would overflow the clock.
constexpr uint64_t kLongestTimeoutNs = uint64_t{1} << 62;

// A child has no worker, and would never get a lock that one of them held at the fork.
[[gnu::constructor]] void holdAcrossForks() {
  const auto unlock = [] { immortal<Monitor>().mutex.unlock(); };
  pthread_atfork([] { immortal<Monitor>().mutex.lock(); }, unlock, unlock);
}

} // namespace

Locked::Locked() {
  immortal<Monitor>().mutex.lock();
}

Locked::~Locked() {
  immortal<Monitor>().mutex.unlock();
}

Unlocked::Unlocked() {
  immortal<Monitor>().mutex.unlock();
}

Unlocked::~Unlocked() {
  immortal<Monitor>().mutex.lock();
}

bool waitUntil(const std::function<bool()>& done, uint64_t timeoutNs) {
  Monitor& monitor = immortal<Monitor>();
  if (timeoutNs == 0)
    return done();
  if (timeoutNs < kLongestTimeoutNs)
    return monitor.changed.wait_for(monitor.mutex, std::chrono::nanoseconds(timeoutNs), done);
  monitor.changed.wait(monitor.mutex, done);
  return true;
}

void wakeWaiters() {
  immortal<Monitor>().changed.notify_all();
}

} // namespace refdev
