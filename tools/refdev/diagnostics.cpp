#include "diagnostics.hpp"

#include <cerrno>
#include <cstdio>
#include <unistd.h>

namespace refdev {

void refuse(ze_result_t result, std::string reason) {
  throw Refusal{result, std::move(reason)};
}

void report(const std::string& message) {
  const std::string line = "zelit-refdev: " + message + "\n";
  while (write(STDERR_FILENO, line.data(), line.size()) < 0 && errno == EINTR) {
  }
}

ze_result_t missingCall(const char* name) {
  report(std::string("missing call ") + name);
  return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
}

ErrorText& lastError() {
  // An array has no destructor, so calls made while the process exits can still use it.
  thread_local ErrorText text;
  return text;
}

std::string hex(const void* address) {
  char text[32];
  std::snprintf(text, sizeof text, "%p", address);
  return text;
}

} // namespace refdev

void support::fail(Failure failure, const std::string& reason) {
  refdev::refuse(failure == Failure::build         ? ZE_RESULT_ERROR_MODULE_BUILD_FAILURE
                 : failure == Failure::unavailable ? ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE
                 : failure == Failure::exiting     ? ZE_RESULT_ERROR_UNINITIALIZED
                                                   : ZE_RESULT_ERROR_UNKNOWN,
                 reason);
}
