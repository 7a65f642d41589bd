#include "shortage.hpp"

#include "support.hpp"

#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <optional>
#include <unistd.h>

namespace support {
namespace {

std::atomic<uint64_t> allocationsSoFar;
std::atomic<uint64_t> failingByCall;

std::optional<uint64_t> failingByVariable() {
  const std::string text = environment("ZELIT_FAIL_ALLOCATION");
  if (text.find_first_not_of("0123456789") != std::string::npos)
    fail(Failure::setting, "ZELIT_FAIL_ALLOCATION must be a whole number, and is '" + text + "'");
  if (text.empty())
    return std::nullopt;
  return std::strtoull(text.c_str(), nullptr, 10);
}

} // namespace

bool allocationFails(uint64_t bytes) {
  static const std::optional<uint64_t> failing = failingByVariable();
  const uint64_t number = ++allocationsSoFar;
  const bool fails = number == failing || number == failingByCall;
  if (fails || failing == 0u) // 0 fails none, and lists them all
    dprintf(STDERR_FILENO, "zelit-allocation: %" PRIu64 " of %" PRIu64 " bytes %s\n", number, bytes,
            fails ? "fails" : "is granted");
  return fails;
}

} // namespace support

void zelitFailAllocation(uint64_t number) {
  support::failingByCall = support::allocationsSoFar + number;
}
