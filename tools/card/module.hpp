// A module that the driver has loaded, and the program for the CPU that is built from its SPIR-V.
#pragma once

#include "address_space.hpp"
#include "opencl.hpp"
#include "zebin.hpp"

namespace card {

class Module {
public:
  Module(const Zebin& zebin, bool isDrivers)
      : zebin(zebin), kernels(readZeInfo(zebin.section(".ze_info"))), isDrivers(isDrivers) {}

  const spirv::EntryPoint& entryPoint(const std::string& name);

  // Returns when the kernel has finished. Its pointers are addresses in `space`, and so is
  // `variables`, which is 0 if the kernel uses none of the module's.
  void run(const opencl::Launch& launch, const AddressSpace& space, uint64_t variables);

  const Zebin zebin;
  const std::vector<KernelInfo> kernels;
  const bool isDrivers; // its kernels copy and fill

private:
  std::string specialized() const;

  std::mutex mutex_;
  std::optional<spirv::Interface> interface_;
  std::optional<opencl::Program> program_;
};

} // namespace card
