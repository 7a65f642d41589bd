// A module's variables. The driver keeps them in GPU memory, where the host may read and write
// them, and the CPU's program has its own. So they are copied there and back around each launch.
#pragma once

#include "address_space.hpp"
#include "opencl.hpp"
#include "zebin.hpp"

namespace card {

class Variables {
public:
  // `base` is the GPU address of the module's segment of variables.
  Variables(const Zebin& zebin, const opencl::Program& program, const AddressSpace& space,
            uint64_t base);

  // Those that the kernel changed.
  void writeBack() const;

private:
  struct Copy {
    uint64_t address;
    const char* onCpu;
    std::string before;
  };

  const AddressSpace& space_;
  std::vector<Copy> copies_;
};

} // namespace card
