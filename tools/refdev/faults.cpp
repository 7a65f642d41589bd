#include "faults.hpp"

#include "allocation.hpp"
#include "diagnostics.hpp"

namespace refdev {
namespace {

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
  return to && from && to != from;
}

// A launch is accepted and signals its event, but the kernel doesn't run.
struct KernelSkipped : Fault {
  void onSubmit(Command& command) override {
    if (command.kind == Command::Kind::launch)
      command.work = nullptr;
  }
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

// The devices claim peer access, but one's memory can't be made resident on another.
struct PeerResidency : Fault {
  void onMakeResident(const Allocation& allocation, const Device& device) override {
    if (const Device* home = homeOf(&allocation); home && home != &device)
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

struct FreeMemoryConstant : Fault {
  void onMemoryState(zes_mem_state_t& state) override { state.free = state.size; }
};

Fault* createFault(const std::string& name) {
  if (name == "kernel-skipped")
    return new KernelSkipped;
  if (name == "hang")
    return new Hang;
  if (name == "device-lost")
    return new DeviceLost;
  if (name == "peer-residency")
    return new PeerResidency;
  if (name == "peer-copy-corrupt")
    return new PeerCopyCorrupt;
  if (name == "peer-copy-refused")
    return new PeerCopyRefused;
  if (name == "free-memory-constant")
    return new FreeMemoryConstant;
  return new Fault; // any other name is another layer's
}

} // namespace

Fault& plantedFault() {
  static Fault* const fault = createFault(environment("ZELIT_FAULT"));
  return *fault;
}

} // namespace refdev
