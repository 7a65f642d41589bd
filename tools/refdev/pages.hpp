// Address space from the kernel: reserving it, hiding it and poisoning it.
#pragma once

#include <cstddef>

namespace refdev::pages {

constexpr size_t kSize = 4096;

enum class Poison : unsigned char { fresh = 0xCD, freed = 0xDD };

// Inaccessible address space that is never given back; null if there is none.
char* reserve(size_t size, size_t alignment);

void setAccessible(char* base, size_t size, bool accessible);

// Fills whole pages, and leaves them accessible.
void poison(char* base, size_t size, Poison value);

} // namespace refdev::pages
