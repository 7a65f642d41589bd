// What the zeMem* calls share with those for IPC and virtual memory.
#pragma once

#include "allocation.hpp"

namespace refdev {

size_t pageSizeOn(const Device* device);

// The context's allocation that starts at the pointer and has that source, or a refusal.
Allocation& allocationAt(ze_context_handle_t context, const void* pointer,
                         Allocation::Source source = Allocation::Source::allocated);

} // namespace refdev
