#include "buffer_object.hpp"

#include "faults.hpp"
#include "models.hpp"
#include "report.hpp"

#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <map>
#include <mutex>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace card {
namespace {

// The file's name tells an importer where the object lies: this, then a card's number or -1.
constexpr char kFileName[] = "zelit-card-object:";

constexpr char kPoison = '\xcd';
// At each end, where the driver's pools hand memory out. The rest stays zero, and costs nothing.
constexpr uint64_t kPoisonedBytes = 256 * KiB;

struct Registry {
  std::mutex mutex;
  std::map<uint64_t, std::weak_ptr<BufferObject>> byInode;
  std::map<uint32_t, uint64_t> vramUsed;
};

// Through the file, which is much faster than a fault for each page.
void poison(const BufferObject& object) {
  static const std::string& bytes = *new std::string(kPoisonedBytes, kPoison);
  const uint64_t head = std::min(object.size, kPoisonedBytes);
  const uint64_t tail = std::min(object.size - head, kPoisonedBytes);
  if (pwrite(object.file, bytes.data(), head, 0) < 0 ||
      pwrite(object.file, bytes.data(), tail, object.size - tail) < 0)
    throw Errno{ENOMEM};
}

// A real object has no descriptor, so ours must not take the low numbers: which of those an export
// gets decides whether the driver takes an IPC handle for one that it has seen.
int setAside(int file) {
  const int high = fcntl(file, F_DUPFD_CLOEXEC, 512);
  if (high < 0)
    return file;
  close(file);
  return high;
}

void wrapOffsets(char* memory, uint64_t size, int file) {
  constexpr uint64_t kPeriod = uint64_t{1} << 32;
  for (uint64_t at = kPeriod; at < size; at += kPeriod)
    if (mmap(memory + at, std::min(size - at, kPeriod), PROT_READ | PROT_WRITE,
             MAP_SHARED | MAP_FIXED, file, 0) == MAP_FAILED)
      throw Errno{ENOMEM};
}

} // namespace

std::shared_ptr<BufferObject> BufferObject::adopt(int file, std::optional<uint32_t> home) {
  file = setAside(file);
  struct stat status = {};
  fstat(file, &status);
  void* memory = mmap(nullptr, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (memory == MAP_FAILED) {
    close(file);
    throw Errno{ENOMEM};
  }
  if (isPlanted(Fault::offsetWraps))
    wrapOffsets(static_cast<char*>(memory), status.st_size, file);
  const std::shared_ptr<BufferObject> object(
      new BufferObject(file, status.st_size, home, static_cast<char*>(memory)));
  Registry& registry = immortal<Registry>();
  const std::lock_guard<std::mutex> held(registry.mutex);
  registry.byInode[object->inode_ = status.st_ino] = object;
  return object;
}

std::shared_ptr<BufferObject> BufferObject::create(uint64_t size, std::optional<uint32_t> home) {
  const std::string name = kFileName + (home ? std::to_string(*home) : "-1");
  const int file = memfd_create(name.c_str(), MFD_CLOEXEC);
  if (file < 0)
    throw Stop{Stop::Kind::error,
               std::string("the card can't make a buffer object: ") + std::strerror(errno)};
  if (ftruncate(file, size) != 0) {
    close(file);
    throw Errno{ENOMEM};
  }
  const auto object = adopt(file, home);
  poison(*object);
  if (home) {
    Registry& registry = immortal<Registry>();
    const std::lock_guard<std::mutex> held(registry.mutex);
    registry.vramUsed[*home] += size;
    object->counted_ = true;
  }
  return object;
}

std::shared_ptr<BufferObject> BufferObject::import(int descriptor) {
  struct stat status;
  if (fstat(descriptor, &status) != 0)
    throw Errno{EBADF};
  char target[128] = {};
  const std::string link = "/proc/self/fd/" + std::to_string(descriptor);
  const char* name = readlink(link.c_str(), target, sizeof target - 1) > 0
                         ? std::strstr(target, kFileName)
                         : nullptr;
  if (!name)
    throw Errno{EINVAL};
  {
    Registry& registry = immortal<Registry>();
    const std::lock_guard<std::mutex> held(registry.mutex);
    if (auto known = registry.byInode[status.st_ino].lock())
      return known;
  }
  const int home = std::atoi(name + std::strlen(kFileName));
  return adopt(fcntl(descriptor, F_DUPFD_CLOEXEC, 0),
               home < 0 ? std::nullopt : std::optional<uint32_t>(home));
}

uint64_t BufferObject::vramUsed(uint32_t card) {
  Registry& registry = immortal<Registry>();
  const std::lock_guard<std::mutex> held(registry.mutex);
  return registry.vramUsed[card];
}

BufferObject::~BufferObject() {
  munmap(memory, size);
  close(file);
  Registry& registry = immortal<Registry>();
  const std::lock_guard<std::mutex> held(registry.mutex);
  if (registry.byInode[inode_].expired())
    registry.byInode.erase(inode_);
  if (counted_ && !isPlanted(Fault::freeNotReturned))
    registry.vramUsed[*home] -= size;
}

} // namespace card
