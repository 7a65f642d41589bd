// Making one allocation fail, on request: see `zelit sweep` in docs/exploring.md.
#pragma once

#include <cstdint>

namespace support {

// Counts an allocation. True for the one that is to fail, of which a line on stderr tells.
bool allocationFails(uint64_t bytes);

} // namespace support

// Has the Nth allocation from now on fail. ZELIT_FAIL_ALLOCATION counts from the process's start.
extern "C" [[gnu::visibility("default")]] void zelitFailAllocation(uint64_t number);
