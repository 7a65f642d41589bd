// The kernel module's side of a render node.
#pragma once

#include <cstddef>
#include <cstdint>

namespace card {

// Returns 0, or an errno.
int answerIoctl(uint32_t card, uint32_t request, void* argument);

// Whether GEM_MMAP_OFFSET may have given it. Nearly every other mmap is passed on by this alone.
bool isMmapOffset(uint64_t offset);

// Fails as mmap does.
void* answerMmap(uint32_t card, void* address, size_t size, int protection, int flags,
                 uint64_t offset);

} // namespace card
