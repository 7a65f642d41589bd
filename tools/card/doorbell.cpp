#include "doorbell.hpp"

#include "report.hpp"

#include <algorithm>
#include <condition_variable>
#include <list>
#include <mutex>

namespace card::doorbell {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr Duration kShortestSleep = 100us, kLongestSleep = 8ms, kLongestNap = 2ms;

struct Waiter {
  const std::function<bool()>& done;
  std::condition_variable wake = {};
};

struct Bell {
  std::mutex mutex;
  std::list<Waiter*> waiters;
  std::condition_variable nappers;

  void wakeWaiters() {
    for (Waiter* waiter : waiters)
      if (waiter->done())
        waiter->wake.notify_one();
  }
};

} // namespace

bool waitUntil(const std::function<bool()>& done, Duration timeout) {
  if (done())
    return true;
  Bell& bell = immortal<Bell>();
  std::unique_lock<std::mutex> held(bell.mutex);
  Waiter waiter = {done};
  const auto place = bell.waiters.insert(bell.waiters.end(), &waiter);
  const Clock::time_point start = Clock::now();
  bool holds;
  for (Duration waited; !(holds = done()) && (waited = Clock::now() - start) < timeout;)
    waiter.wake.wait_for(
        held, std::min(std::clamp(waited, kShortestSleep, kLongestSleep), timeout - waited));
  bell.waiters.erase(place);
  return holds;
}

void ring() {
  Bell& bell = immortal<Bell>();
  const std::lock_guard<std::mutex> held(bell.mutex);
  bell.wakeWaiters();
  bell.nappers.notify_all();
}

void nap() {
  // A single look, such as zeEventQueryStatus, stays quick. Naps that follow one another lengthen.
  thread_local Clock::time_point lastWoke;
  thread_local Duration length;
  length =
      Clock::now() - lastWoke < 200us ? std::min(length + length / 4 + 10us, kLongestNap) : 0us;
  Bell& bell = immortal<Bell>();
  std::unique_lock<std::mutex> held(bell.mutex);
  bell.wakeWaiters();
  if (length > 0us && bell.nappers.wait_for(held, length) == std::cv_status::no_timeout)
    length = 0us;
  lastWoke = Clock::now();
}

} // namespace card::doorbell
