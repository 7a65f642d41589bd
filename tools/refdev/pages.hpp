// Address space from the kernel: reserving it, hiding it, poisoning it and sharing it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace refdev::pages {

constexpr size_t kSize = 4096;

enum class Poison : unsigned char { fresh = 0xCD, freed = 0xDD };

// Inaccessible address space that is never given back; null if there is none.
char* reserve(size_t size, size_t alignment);

void setAccessible(char* base, size_t size, bool accessible);
void setReadOnly(char* base, size_t size);

// Fills whole pages, and leaves them accessible.
void poison(char* base, size_t size, Poison value);

// Puts inaccessible, empty pages in place of whatever is there.
void discard(char* base, size_t size);

// Pages that can be mapped at several addresses, and in several processes.
class File {
public:
  // Null if the process has no descriptor or memory left.
  static std::shared_ptr<File> create(size_t size);

  explicit File(int descriptor) : descriptor(descriptor) {}
  File(const File&) = delete;
  ~File();

  uint64_t inode() const;
  // In place of whatever is there, and accessible.
  void mapAt(char* base, size_t size, size_t offset = 0) const;

  const int descriptor;
};

} // namespace refdev::pages
