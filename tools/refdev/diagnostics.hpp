// How the driver refuses a call, and how it tells the user why.
#pragma once

#include "support.hpp"
#include "ze_abi.hpp"

#include <string>

namespace refdev {

// Thrown to end a call. dispatch.cpp reports the reason, if there is one, and returns the result.
struct Refusal {
  ze_result_t result;
  std::string reason;
};

[[noreturn]] void refuse(ze_result_t result, std::string reason = {});

// What a required pointer parameter points to.
template <class T> T& required(T* pointer) {
  if (!pointer)
    refuse(ZE_RESULT_ERROR_INVALID_NULL_POINTER, "a required pointer is null");
  return *pointer;
}

// Writes a line to stderr in one write, so that another thread's trace can't split it.
void report(const std::string& message);

// Reports something that the driver lacks, in the words that the runner looks for.
ze_result_t missingCall(const char* name);

// The reason for this thread's last refusal.
using ErrorText = char[512];
ErrorText& lastError();

std::string hex(const void* address);

using support::environment;

} // namespace refdev
