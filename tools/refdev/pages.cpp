#include "pages.hpp"

#include "diagnostics.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

namespace refdev::pages {
namespace {

// Large ranges are poisoned by mapping a file of this size over them, copy-on-write. Memory then
// costs nothing until it is written, and freeing gives it back.
constexpr size_t kPoisonFileSize = 1 << 20;

int createPoisonFile(Poison value) {
  const int file = memfd_create("zelit-refdev-poison", MFD_CLOEXEC);
  const std::string content(kPoisonFileSize, static_cast<char>(value));
  if (file < 0 || write(file, content.data(), content.size()) == ssize_t{kPoisonFileSize})
    return file;
  close(file);
  return -1;
}

bool mapPoison(char* address, Poison value) {
  static const int fresh = createPoisonFile(Poison::fresh);
  static const int freed = createPoisonFile(Poison::freed);
  return mmap(address, kPoisonFileSize, PROT_READ | PROT_WRITE,
              MAP_FIXED | MAP_PRIVATE | MAP_NORESERVE, value == Poison::fresh ? fresh : freed,
              0) != MAP_FAILED;
}

} // namespace

char* reserve(size_t size, size_t alignment) {
  void* start = mmap(nullptr, size + alignment, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED)
    return nullptr;
  return static_cast<char*>(start) + (-reinterpret_cast<uintptr_t>(start) & (alignment - 1));
}

void setAccessible(char* base, size_t size, bool accessible) {
  if (mprotect(base, size, accessible ? PROT_READ | PROT_WRITE : PROT_NONE) == 0)
    return;
  // Going on would fault later, or hide a fault, and look like a bug in the stack under test.
  report(std::string("mprotect failed, perhaps at vm.max_map_count: ") + std::strerror(errno));
  std::abort();
}

void poison(char* base, size_t size, Poison value) {
  for (; size >= kPoisonFileSize && mapPoison(base, value); size -= kPoisonFileSize)
    base += kPoisonFileSize;
  setAccessible(base, size, true);
  std::memset(base, static_cast<int>(value), size);
}

} // namespace refdev::pages
