// Faults planted with ZELIT_FAULT, to show that the cases and the probe catch them.
#pragma once

#include "command.hpp"
#include "opencl.hpp"
#include "pages.hpp"

namespace refdev {

class Allocation;
struct Device;
struct Stream;

// A fault overrides the hooks that it needs. This class itself is a sound driver. A hook may
// refuse, but gives no reason: a diagnostic would say what a GPU's driver doesn't.
struct Fault {
  virtual ~Fault() = default;

  // Called as each command is appended to a list, and again as it is handed to a device.
  virtual void onAppend(Command&) {}
  virtual void onSubmit(Command&) {}
  // Then as it joins its stream.
  virtual void onQueued(Command&, const Stream&) {}
  // As a closed list or a graph is about to add its commands for another run than its first.
  virtual void onReplay(std::vector<Command>&) {}

  virtual void onCreateQueue() {} // or an immediate list
  virtual void onLaunch(opencl::Launch&, const spirv::EntryPoint&) {}
  virtual void onKernelTimestamps(ze_kernel_timestamp_data_t&) {}

  virtual void onAllocationSize(size_t&) {}
  virtual void onAllocated(Allocation&) {}
  virtual void onMakeResident(const Allocation&, const Device&) {}
  virtual void onFree(const Allocation&) {}
  virtual void onReleaseImport(const char* /*start*/, size_t /*size*/) {}
  virtual void onMemoryModules(size_t& /*count*/) {}
  virtual void onMemoryState(const Device&, zes_mem_state_t&) {}

  // The file is about to be mapped. The address is the exporter's, or the map's.
  virtual void onOpenIpc(const void*, std::shared_ptr<pages::File>&) {}
  virtual void onMap(const void*, std::shared_ptr<pages::File>&) {}
  virtual void onSetAccess(ze_memory_access_attribute_t&) {}
  virtual void onFindDriver() {}
};

Fault& plantedFault();

} // namespace refdev
