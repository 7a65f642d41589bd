#include "faults.hpp"

#include "allocation.hpp"
#include "device.hpp"

#include <algorithm>
#include <csignal>
#include <map>
#include <unistd.h>
#include <utility>

namespace refdev {
namespace {

constexpr size_t k4GiB = size_t{1} << 32;

// The device in whose own memory the allocation lies, or null.
const Device* homeOf(const Allocation* allocation) {
  const bool onDevice = allocation && allocation->origin().type == ZE_MEMORY_TYPE_DEVICE;
  return onDevice ? allocation->origin().device : nullptr;
}

bool isPeerCopy(const Command& command) {
  if (command.kind != Command::Kind::copy)
    return false;
  const Device* to = homeOf(Allocation::findLive(command.pointers[0]));
  const Device* from = homeOf(Allocation::findLive(command.pointers[1]));
  return to && from && !to->overlaps(*from);
}

// A launch is accepted and signals its event, but the kernel doesn't run.
struct KernelSkipped : Fault {
  void onSubmit(Command& command) override {
    if (command.kind == Command::Kind::launch)
      command.work = nullptr;
  }
};

// A launch runs one more layer of work-items than was asked for, along its outermost axis.
struct WritePastEnd : Fault {
  void onLaunch(opencl::Launch& launch, const spirv::EntryPoint& entryPoint) override {
    opencl::addLayer(launch, entryPoint);
  }
};

// A copy out of an allocation doesn't see what the last kernel to change it wrote. One of 4 GiB or
// more is spared, since this keeps copies of the contents.
class StaleMigration : public Fault {
public:
  void onSubmit(Command& command) override {
    if (command.kind == Command::Kind::launch && command.work) {
      for (const void* pointer : command.pointers)
        if (const Allocation* allocation = Allocation::findLive(pointer);
            allocation && allocation->size() < k4GiB)
          command.work = [this, allocation, run = command.work] { watch(*allocation, run); };
    } else if (command.kind == Command::Kind::copy) {
      const Allocation* source = Allocation::findLive(command.pointers[1]);
      if (source && source != Allocation::findLive(command.pointers[0]))
        command.work = [this, source, copy = command.work] { rewind(*source, copy); };
    }
  }

private:
  struct Change {
    std::string before, after;
  };

  static std::string contents(const Allocation& allocation) {
    return {allocation.base(), allocation.size()};
  }

  void watch(const Allocation& allocation, const std::function<void()>& run) {
    const std::string before = contents(allocation);
    run();
    const std::string after = contents(allocation);
    Locked locked;
    if (after != before)
      changes_[allocation.id()] = {before, after};
  }

  void rewind(const Allocation& source, const std::function<void()>& copy) {
    Locked locked;
    const auto& [before, after] = changes_[source.id()];
    std::vector<size_t> rewound;
    for (size_t i = 0; i < after.size(); ++i)
      if (before[i] != after[i] && source.base()[i] == after[i]) // else overwritten since
        source.base()[rewound.emplace_back(i)] = before[i];
    copy();
    for (const size_t i : rewound)
      source.base()[i] = after[i];
  }

  std::map<uint64_t, Change> changes_; // by the allocation's id
};

// Work that is held back by an event signals its own at once. Work that can start is spared: there
// the fault would be a race, which a case could lose.
struct EventSignalsEarly : Fault {
  void onQueued(Command& command, const Stream& stream) override {
    if (command.work && command.signal && stream.wouldHold(command)) {
      *command.signal = {true, deviceTime(), deviceTime()};
      command.signal = nullptr;
    }
  }
};

// The adapters take an end before the start for a wrapped counter, and add the counter's range. So
// SYCL sees a kernel that starts long before it was submitted, and runs for centuries.
struct BadTimestamps : Fault {
  void onKernelTimestamps(ze_kernel_timestamp_data_t& times) override { times = {2000, 1000}; }
};

// A launch is accepted, and never starts or signals.
struct Hang : Fault {
  void onSubmit(Command& command) override {
    if (command.kind == Command::Kind::launch)
      command.waits.push_back(std::make_shared<Signal>());
  }
};

// The first launch to run loses the device, and every synchronize from then on says so.
struct DeviceLost : Fault {
  void onSubmit(Command& command) override {
    if (command.kind == Command::Kind::launch)
      command.work = [] { refuse(ZE_RESULT_ERROR_DEVICE_LOST); };
  }
};

// A closed list or a graph runs once, and its second run never starts.
struct ReplayHangs : Fault {
  void onReplay(std::vector<Command>& commands) override {
    commands.emplace_back().waits.push_back(std::make_shared<Signal>());
  }
};

// A real race would spare some runs, so this strikes the third thread that creates a queue.
struct ThreadsCrash : Fault {
  void onCreateQueue() override {
    thread_local bool counted = false;
    if (!std::exchange(counted, true) && ++threads == 3)
      std::raise(SIGSEGV);
  }

  int threads = 0;
};

// The driver keeps the pages of an import that was released. Later copies from that address read
// those, whatever is mapped there by then.
struct StaleImport : Fault {
  void onReleaseImport(const char* start, size_t size) override { kept[start].assign(start, size); }

  void onSubmit(Command& command) override {
    if (command.kind != Command::Kind::copy)
      return;
    const auto* source = static_cast<const char*>(command.pointers[1]);
    for (const auto& [start, bytes] : kept)
      if (start <= source && source < start + bytes.size())
        command.work = [row = command.firstRow, old = bytes.substr(source - start)] {
          old.copy(row.start, row.size);
        };
  }

  std::map<const char*, std::string> kept;
};

// The devices claim peer access, but one's memory can't be made resident on another.
struct PeerResidency : Fault {
  void onMakeResident(const Allocation& allocation, const Device& device) override {
    if (const Device* home = homeOf(&allocation); home && !home->overlaps(device))
      refuse(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
  }
};

// A copy from one device's memory to another's succeeds, with bytes inverted.
struct PeerCopyCorrupt : Fault {
  void onSubmit(Command& command) override {
    if (!isPeerCopy(command))
      return;
    command.work = [copy = command.work, row = command.firstRow] {
      copy();
      for (size_t i = 0; i < row.size; ++i)
        row.start[i] = ~row.start[i];
    };
  }
};

struct PeerCopyRefused : Fault {
  void onAppend(Command& command) override {
    if (isPeerCopy(command))
      refuse(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
  }
};

// An allocation's bytes from 4 GiB on are those at its start, as if offsets had 32 bits.
struct OffsetWraps : Fault {
  void onAllocated(Allocation& allocation) override {
    if (allocation.size() <= k4GiB)
      return;
    allocation.open();
    const size_t size = std::min(allocation.size() - k4GiB, k4GiB);
    if (const auto file = pages::File::create(size))
      for (const size_t at : {size_t{0}, k4GiB})
        file->mapAt(allocation.base() + at, size);
    allocation.close();
  }
};

struct SizeWraps : Fault {
  void onAllocationSize(size_t& size) override { size %= k4GiB; }
};

struct FreeMemoryConstant : Fault {
  void onMemoryState(const Device&, zes_mem_state_t& state) override { state.free = state.size; }
};

struct FreeNotReturned : Fault {
  void onFree(const Allocation& allocation) override {
    lost[allocation.origin().device] += allocation.residentBytes();
  }

  void onMemoryState(const Device& device, zes_mem_state_t& state) override {
    for (const auto& [home, bytes] : lost)
      state.free -= std::min(state.free, device.share(bytes, home));
  }

  std::map<const Device*, uint64_t> lost;
};

struct NoMemoryModules : Fault {
  void onMemoryModules(size_t& count) override { count = 0; }
};

struct IpcLeaksDescriptor : Fault {
  void onOpenIpc(const void*, std::shared_ptr<pages::File>& file) override { kept.push_back(file); }

  std::vector<std::shared_ptr<pages::File>> kept;
};

// The importer remembers what it has opened by the exporter's address, which is used again.
struct IpcHandleStale : Fault {
  void onOpenIpc(const void* address, std::shared_ptr<pages::File>& file) override {
    file = opened.emplace(address, file).first->second;
  }

  std::map<const void*, std::shared_ptr<pages::File>> opened;
};

// An address keeps the physical memory that it was first mapped to.
struct RemapStale : Fault {
  void onMap(const void* address, std::shared_ptr<pages::File>& file) override {
    file = mapped.emplace(address, file).first->second;
  }

  std::map<const void*, std::shared_ptr<pages::File>> mapped;
};

struct ReadOnlyIgnored : Fault {
  void onSetAccess(ze_memory_access_attribute_t& access) override {
    if (access == ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY)
      access = ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE;
  }
};

struct ForkLosesDriver : Fault {
  void onFindDriver() override {
    if (getpid() != starter)
      refuse(ZE_RESULT_ERROR_UNINITIALIZED);
  }

  const pid_t starter = getpid();
};

Fault* createFault(const std::string& name) {
  if (name == "kernel-skipped")
    return new KernelSkipped;
  if (name == "write-past-end")
    return new WritePastEnd;
  if (name == "stale-migration")
    return new StaleMigration;
  if (name == "event-signals-early")
    return new EventSignalsEarly;
  if (name == "bad-timestamps")
    return new BadTimestamps;
  if (name == "hang")
    return new Hang;
  if (name == "device-lost")
    return new DeviceLost;
  if (name == "replay-hangs")
    return new ReplayHangs;
  if (name == "threads-crash")
    return new ThreadsCrash;
  if (name == "stale-import")
    return new StaleImport;
  if (name == "peer-residency")
    return new PeerResidency;
  if (name == "peer-copy-corrupt")
    return new PeerCopyCorrupt;
  if (name == "peer-copy-refused")
    return new PeerCopyRefused;
  if (name == "offset-wraps")
    return new OffsetWraps;
  if (name == "size-wraps")
    return new SizeWraps;
  if (name == "free-memory-constant")
    return new FreeMemoryConstant;
  if (name == "free-not-returned")
    return new FreeNotReturned;
  if (name == "no-memory-modules")
    return new NoMemoryModules;
  if (name == "ipc-leaks-descriptor")
    return new IpcLeaksDescriptor;
  if (name == "ipc-handle-stale")
    return new IpcHandleStale;
  if (name == "remap-stale")
    return new RemapStale;
  if (name == "read-only-ignored")
    return new ReadOnlyIgnored;
  if (name == "fork-loses-driver")
    return new ForkLosesDriver;
  return new Fault; // any other name is another layer's
}

} // namespace

Fault& plantedFault() {
  static Fault* const fault = createFault(environment("ZELIT_FAULT"));
  return *fault;
}

} // namespace refdev
