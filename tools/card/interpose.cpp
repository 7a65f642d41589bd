// The C library's functions that the card stands in front of. Each passes a call on untouched,
// unless it is about a GPU.
#include "device_tree.hpp"
#include "doorbell.hpp"
#include "driver_image.hpp"
#include "exec_queue.hpp"
#include "ioctls.hpp"
#include "kernel_finder.hpp"
#include "report.hpp"
#include "xe_abi.hpp"

#include <cerrno>
#include <climits>
#include <cstring>
#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

// The symbol is named apart from the function, so that no declaration in a system header is in the
// way. A variadic function's last argument arrives in the same register as a declared one.
#define INTERPOSE(Result, name, ...)                                                               \
  extern "C" __attribute__((visibility("default"))) Result card_##name(__VA_ARGS__) asm(#name);    \
  Result card_##name(__VA_ARGS__)

#define NEXT(name)                                                                                 \
  ([] {                                                                                            \
    static const auto next = reinterpret_cast<decltype(&card_##name)>(dlsym(RTLD_NEXT, #name));    \
    return next;                                                                                   \
  }())

namespace card {
namespace {

// A path, or the file that stands for it.
class Path {
public:
  explicit Path(const char* path) : path_(path) {
    if (!device_tree::covers(path))
      return;
    try {
      redirected_ = device_tree::redirect(path);
    } catch (const Stop& stop) {
      report(stop); // and the empty path is found nowhere
    }
    path_ = redirected_.c_str();
  }

  operator const char*() const { return path_; }

private:
  const char* path_;
  std::string redirected_;
};

char* resolve(const char* path, char* buffer) {
  char* found = canonicalize_file_name(Path(path));
  if (found && device_tree::covers(path))
    std::strcpy(found, device_tree::pathFor(found).c_str()); // which is no longer
  if (found && buffer && std::strlen(found) >= PATH_MAX) {
    std::free(found);
    errno = ENAMETOOLONG;
    return nullptr;
  }
  if (!found || !buffer)
    return found;
  std::strcpy(buffer, found);
  std::free(found);
  return buffer;
}

} // namespace

#define PATH_FIRST(Result, name)                                                                   \
  INTERPOSE(Result, name, const char* path, long a, long b, long c) {                              \
    return NEXT(name)(Path(path), a, b, c);                                                        \
  }

#define PATH_SECOND(Result, name)                                                                  \
  INTERPOSE(Result, name, int first, const char* path, long a, long b, long c) {                   \
    return NEXT(name)(first, Path(path), a, b, c);                                                 \
  }

PATH_FIRST(int, open)
PATH_FIRST(int, open64)
PATH_FIRST(int, __open_2)
PATH_FIRST(int, __open64_2)
PATH_FIRST(void*, opendir)
PATH_FIRST(int, scandir)
PATH_FIRST(int, scandir64)
PATH_FIRST(int, access)
PATH_FIRST(int, stat)
PATH_FIRST(int, stat64)
PATH_FIRST(int, lstat)
PATH_FIRST(int, lstat64)
PATH_FIRST(long, readlink)
PATH_FIRST(long, __readlink_chk)
PATH_FIRST(long, getxattr)
PATH_FIRST(long, lgetxattr)
PATH_SECOND(int, openat)
PATH_SECOND(int, openat64)
PATH_SECOND(int, faccessat)
PATH_SECOND(int, fstatat)
PATH_SECOND(int, fstatat64)
PATH_SECOND(int, statx)
PATH_SECOND(long, readlinkat)
PATH_SECOND(int, __xstat) // these four serve programs that were built before glibc 2.33
PATH_SECOND(int, __xstat64)
PATH_SECOND(int, __lxstat)
PATH_SECOND(int, __lxstat64)

INTERPOSE(char*, realpath, const char* path, char* buffer) {
  return resolve(path, buffer);
}

INTERPOSE(char*, __realpath_chk, const char* path, char* buffer) {
  return resolve(path, buffer);
}

// The driver reads a module from its compiler's cache with fopen, and puts one there with rename.

INTERPOSE(void*, fopen, const char* path, const char* mode) {
  kernel_finder::noticeFile(path);
  return NEXT(fopen)(Path(path), mode);
}

INTERPOSE(void*, fopen64, const char* path, const char* mode) {
  kernel_finder::noticeFile(path);
  return NEXT(fopen64)(Path(path), mode);
}

INTERPOSE(int, rename, const char* from, const char* to) {
  kernel_finder::noticeFile(to);
  return NEXT(rename)(from, to);
}

INTERPOSE(int, ioctl, int descriptor, unsigned long request, void* argument) {
  if ((request >> 8 & 0xff) == xe::DRM_IOCTL_BASE) {
    if (const auto card = device_tree::cardOf(descriptor)) {
      driver_image::noticeCaller(__builtin_return_address(0));
      const int error = answerIoctl(*card, request, argument);
      return error ? (errno = error, -1) : 0;
    }
  }
  return NEXT(ioctl)(descriptor, request, argument);
}

INTERPOSE(void*, mmap, void* address, size_t size, int protection, int flags, int descriptor,
          off_t offset) {
  if (descriptor >= 0 && isMmapOffset(offset))
    if (const auto card = device_tree::cardOf(descriptor))
      return answerMmap(*card, address, size, protection, flags, offset);
  // Not through dlsym, which may allocate: an allocator may be the caller.
  return reinterpret_cast<void*>(
      syscall(SYS_mmap, address, size, protection, flags, descriptor, offset));
}

INTERPOSE(void*, mmap64, void* address, size_t size, int protection, int flags, int descriptor,
          off_t offset) {
  return card_mmap(address, size, protection, flags, descriptor, offset);
}

// The OpenCL runtime's compiler would take SIGSEGV from the driver, which migrates shared memory by
// it, and would report each migration as its own crash.
INTERPOSE(int, sigaction, int signal, const void* action, void* previous) {
  return NEXT(sigaction)(signal, isQueueThread() ? nullptr : action, previous);
}

// The driver spins on this while it waits for the GPU, which here needs the same cores.
INTERPOSE(int, sched_yield) {
  if (!driver_image::holds(__builtin_return_address(0)))
    return syscall(SYS_sched_yield);
  doorbell::nap();
  return 0;
}

} // namespace card
