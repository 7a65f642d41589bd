// Compiles and runs SPIR-V with Intel's OpenCL CPU runtime, which is loaded at the first program.
// It is opened by path, not through an ICD loader, so SYCL never sees it.
#pragma once

#include "opencl_api.hpp"
#include "spirv.hpp"

namespace refdev::opencl {

struct Argument {
  spirv::Parameter::Kind kind;
  std::string bytes; // the value, the pointer, or local memory's size_t
};

struct Launch {
  std::string kernel;
  std::vector<Argument> arguments;
  std::array<size_t, 3> offset, globalSize, groupSize;
};

// Building and running are slow, and are done without the driver's lock. Both refuse on failure.
class Program {
public:
  Program(const std::string& spirv, const std::string& options);
  ~Program();
  Program(const Program&) = delete;

  // Returns when the kernel has finished.
  void run(const Launch& launch) const;

private:
  cl_program program_;
};

} // namespace refdev::opencl
