// Preloaded when the driver needs a newer glibc than the host has. A process can't change its
// glibc, so a program that may load the driver starts again under the newer dynamic linker, with
// the same process id, arguments and descriptors. The host's own tools are left as they are.
// Every process loads this, so it uses the C library alone.

#include <alloca.h>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace {

constexpr const char* self = "/proc/self/exe";

// The program's real path, once /proc/self/exe has become the dynamic linker's.
const char* relaunched = nullptr;

bool startsWith(const char* text, const char* start) {
  return std::strncmp(text, start, std::strlen(start)) == 0;
}

const char* fileName(const char* path) {
  const char* slash = std::strrchr(path, '/');
  return slash ? slash + 1 : path;
}

int isLevelZeroUser(dl_phdr_info* library, size_t, void*) {
  const char* name = fileName(library->dlpi_name);
  return startsWith(name, "libsycl.") || startsWith(name, "libur_loader.") ||
         startsWith(name, "libze_loader.");
}

bool mayLoadDriver(const char* program) {
  const bool isHostTool = (startsWith(program, "/usr/") && !startsWith(program, "/usr/local/")) ||
                          startsWith(program, "/bin/");
  return !isHostTool || startsWith(fileName(program), "python") ||
         dl_iterate_phdr(isLevelZeroUser, nullptr);
}

// Linked with -z initfirst, so glibc has not set `environ` yet.
const char* variable(char** environment, const char* assignment) {
  for (; *environment; ++environment)
    if (startsWith(*environment, assignment))
      return *environment + std::strlen(assignment);
  return nullptr;
}

__attribute__((constructor)) void relaunch(int count, char** arguments, char** environment) {
  const char* glibc = variable(environment, "ZELIT_GLIBC=");
  char program[PATH_MAX] = {};
  if (!glibc || count < 1 || syscall(SYS_readlink, self, program, sizeof program - 1) < 0)
    return;
  const char* const linkerName = "ld-linux-x86-64.so.2";
  if (std::strcmp(fileName(program), linkerName) == 0) {
    relaunched = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
    return;
  }
  if (!mayLoadDriver(program))
    return;

  const char* others = variable(environment, "LD_LIBRARY_PATH=");
  const bool hasOthers = others && *others;
  char *linker, *folders;
  if (asprintf(&linker, "%s/%s", glibc, linkerName) >= 0 &&
      asprintf(&folders, "%s%s%s", glibc, hasOthers ? ":" : "", hasOthers ? others : "") >= 0) {
    const char* start[] = {linker, "--library-path", folders, "--argv0", arguments[0], program};
    // The arguments after the first, and the null that ends them.
    const size_t rest = count * sizeof *arguments;
    char* command = static_cast<char*>(alloca(sizeof start + rest));
    std::memcpy(mempcpy(command, start, sizeof start), arguments + 1, rest);
    execve(linker, reinterpret_cast<char**>(command), environment);
  }
  dprintf(STDERR_FILENO, "zelit: error: can't start %s on the glibc in %s: %m\n", program, glibc);
  _exit(127);
}

} // namespace

// Compilers and interpreters find their own files by this link.
extern "C" __attribute__((visibility("default"))) ssize_t readlink(const char* path, char* buffer,
                                                                   size_t size) noexcept {
  if (!relaunched || std::strcmp(path, self) != 0)
    return reinterpret_cast<decltype(&readlink)>(dlsym(RTLD_NEXT, "readlink"))(path, buffer, size);
  const size_t length = strnlen(relaunched, size);
  std::memcpy(buffer, relaunched, length);
  return static_cast<ssize_t>(length);
}
