#include "report.hpp"

#include <algorithm>
#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <unistd.h>

namespace card {
namespace {

void say(const std::string& kind, std::string text) {
  std::replace(text.begin(), text.end(), '\n', ' '); // a build log has several lines
  const std::string line = "zelit-card: " + kind + ": " + text + "\n";
  while (write(STDERR_FILENO, line.data(), line.size()) < 0 && errno == EINTR) {
  }
}

} // namespace

void unknown(const std::string& what) {
  throw Stop{Stop::Kind::error, "the card doesn't know " + what};
}

void unsupported(const std::string& reason) {
  throw Stop{Stop::Kind::unsupported, reason};
}

void pageFault(uint64_t address, bool write, const std::string& by) {
  throw Stop{Stop::Kind::pageFault, by + (write ? " wrote to " : " read ") + hex(address) +
                                        ", which is not mapped" + (write ? " for writing" : "")};
}

void report(const Stop& stop) {
  if (stop.kind == Stop::Kind::error)
    say("error", stop.reason);
  else if (stop.kind == Stop::Kind::unsupported)
    say("unsupported", stop.reason);
  else if (stop.kind == Stop::Kind::pageFault)
    say("page fault", stop.reason);
}

std::string hex(uint64_t value) {
  char text[24];
  std::snprintf(text, sizeof text, "0x%" PRIx64, value);
  return text;
}

} // namespace card

void support::fail(Failure failure, const std::string& reason) {
  if (failure == Failure::exiting)
    throw card::Exiting{};
  if (failure == Failure::setting)
    throw card::Stop{card::Stop::Kind::error, reason};
  throw card::Stop{card::Stop::Kind::error, "the CPU can't run a kernel: " + reason};
}
