#include "pages.hpp"

#include "diagnostics.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <sys/mman.h>
#include <sys/stat.h>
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

// Going on would fault later, or hide a fault, and look like a bug in the stack under test.
void insist(bool succeeded, const std::string& call) {
  if (succeeded)
    return;
  report(call + " failed, perhaps at vm.max_map_count: " + std::strerror(errno));
  std::abort();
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
  insist(mprotect(base, size, accessible ? PROT_READ | PROT_WRITE : PROT_NONE) == 0, "mprotect");
}

void setReadOnly(char* base, size_t size) {
  insist(mprotect(base, size, PROT_READ) == 0, "mprotect");
}

void poison(char* base, size_t size, Poison value) {
  for (; size >= kPoisonFileSize && mapPoison(base, value); size -= kPoisonFileSize)
    base += kPoisonFileSize;
  setAccessible(base, size, true);
  std::memset(base, static_cast<int>(value), size);
}

void discard(char* base, size_t size) {
  constexpr int kFlags = MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  insist(mmap(base, size, PROT_NONE, kFlags, -1, 0) != MAP_FAILED, "mmap");
}

std::shared_ptr<File> File::create(size_t size) {
  const int descriptor = memfd_create("zelit-refdev-memory", MFD_CLOEXEC);
  if (descriptor < 0)
    return nullptr;
  const auto file = std::make_shared<File>(descriptor);
  return ftruncate(descriptor, size) == 0 ? file : nullptr;
}

File::~File() {
  close(descriptor);
}

uint64_t File::inode() const {
  struct stat status = {};
  fstat(descriptor, &status);
  return status.st_ino;
}

void File::mapAt(char* base, size_t size, size_t offset) const {
  constexpr int kFlags = MAP_FIXED | MAP_SHARED;
  insist(mmap(base, size, PROT_READ | PROT_WRITE, kFlags, descriptor, offset) != MAP_FAILED,
         "mmap");
}

} // namespace refdev::pages
