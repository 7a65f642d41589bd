// Loading this library makes a fatal signal print a native backtrace before it ends the process.
// generator/zelit/runner/crash.py reads the lines:
//
//   zelit-crash: #DEPTH LIBRARY+OFFSET [SYMBOL]

#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>

namespace {

constexpr int kFatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
constexpr int kMostFrames = 64;
constexpr int kOwnFrames = 2; // the handler, and the kernel's trampoline
constexpr unsigned kPatienceSeconds = 5;

std::atomic<long> crashedThread{0};
std::atomic<int> firstSignal{0};
char spareStack[1 << 16]; // so that the loading thread can report an overflow of its own

void die(int) {
  signal(firstSignal, SIG_DFL);
  raise(firstSignal);
}

void printFrame(int depth, const char* address) {
  Dl_info info{};
  // A caller's address is that of its next instruction, which may be another function's.
  const bool isMapped = dladdr(depth ? address - 1 : address, &info) && info.dli_fname;
  const size_t offset = address - static_cast<const char*>(info.dli_fbase);
  char line[1024];
  const int length =
      snprintf(line, sizeof line - 1, "\nzelit-crash: #%d %s+0x%zx [%.300s]", depth,
               isMapped ? info.dli_fname : "?", offset, info.dli_sname ? info.dli_sname : "");
  const size_t end = std::min<size_t>(length, sizeof line - 2);
  line[end] = '\n';
  // Only the first line may follow one that the program left unfinished.
  const size_t start = depth ? 1 : 0;
  [[maybe_unused]] const auto written = write(STDERR_FILENO, line + start, end + 1 - start);
}

// A call through a bad pointer leaves nothing to unwind from but the caller's return address.
void backOutOfWildCall(const siginfo_t& info, ucontext_t& context) {
  greg_t* registers = context.uc_mcontext.gregs;
  if (info.si_signo != SIGSEGV || reinterpret_cast<greg_t>(info.si_addr) != registers[REG_RIP])
    return;
  registers[REG_RIP] = *reinterpret_cast<const greg_t*>(registers[REG_RSP]) - 1;
  registers[REG_RSP] += sizeof(greg_t);
}

void report(int number, siginfo_t* info, void* context) {
  const long thread = syscall(SYS_gettid);
  long earlier = 0;
  if (!crashedThread.compare_exchange_strong(earlier, thread)) {
    if (earlier == thread) // the stack was too broken to unwind
      die(number);
    for (;;)
      pause();
  }
  firstSignal = number;
  // Another thread may hold the dynamic linker's lock for good, and a crash must not become a hang.
  signal(SIGALRM, die);
  alarm(kPatienceSeconds);

  backOutOfWildCall(*info, *static_cast<ucontext_t*>(context));
  void* frames[kMostFrames];
  const int count = backtrace(frames, kMostFrames);
  // Intel's driver installs a handler that calls this one, and its frames are no part of the crash.
  const greg_t crashedAt = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
  int first = std::find(frames, frames + count, reinterpret_cast<void*>(crashedAt)) - frames;
  if (first == count)
    first = kOwnFrames;
  for (int index = first; index < count; ++index)
    printFrame(index - first, static_cast<const char*>(frames[index]));
  die(number);
}

[[gnu::constructor]] void install() {
  void* frame;
  backtrace(&frame, 1); // its first call allocates, which is not safe in a handler

  const stack_t stack{spareStack, 0, sizeof spareStack};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_sigaction = report;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (const int number : kFatal)
    sigaction(number, &action, nullptr);
}

} // namespace
