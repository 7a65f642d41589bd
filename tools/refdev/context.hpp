#pragma once

#include "handles.hpp"

namespace refdev {

// A context owns its allocations. Other objects may be used across contexts and may outlive theirs:
// that is for the ledger to find, as it must on hardware.
struct Context : Object {
  using Handle = ze_context_handle_t;
  static constexpr const char* kKind = "context";

  explicit Context(bool isDefault = false) : isDefault(isDefault) {}

  const bool isDefault;
};

} // namespace refdev
