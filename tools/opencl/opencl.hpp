// Compiles and runs SPIR-V with Intel's OpenCL CPU runtime, which is loaded at the first program.
// It is opened by path, not through an ICD loader, so SYCL never sees it.
#pragma once

#include "opencl_api.hpp"
#include "spirv.hpp"

namespace opencl {

struct ImageLayout {
  uint32_t type;
  std::array<size_t, 3> extent; // in pixels; an array's layers take the first axis that is spare
  cl_image_format format = {};
  size_t pixelSize = 0;
};

struct Sampling {
  bool normalized;
  uint32_t addressing, filter;
};

struct Argument {
  spirv::Parameter::Kind kind;
  std::string
      bytes; // the value, the pointer (an image's is to its pixels), or local memory's size_t
  ImageLayout image = {};
  Sampling sampling = {};
};

struct Launch {
  std::string kernel;
  std::vector<Argument> arguments;
  std::array<size_t, 3> offset, globalSize, groupSize;
};

// Adds a layer of work-items along the outermost axis, for the fault write-past-end.
void addLayer(Launch& launch, const spirv::EntryPoint& entryPoint);

struct Source {
  std::string code;
  std::string options;
  bool isOpenClC = false; // else it is SPIR-V

  bool operator==(const Source& other) const {
    return code == other.code && options == other.options;
  }
};

struct Global {
  void* address = nullptr;
  size_t size = 0;
};

// Building and running are slow, and should be done with no lock held. Both may fail().
class Program {
public:
  explicit Program(const std::vector<Source>& sources); // linked, if there are several
  ~Program();
  Program(const Program&) = delete;

  // Returns when the kernel has finished.
  void run(const Launch& launch) const;

  // A variable of the program's; null if it has none of that name.
  Global global(const std::string& name) const;

private:
  cl_program program_;
};

// Returns once no program is being built or run.
void waitUntilIdle();

} // namespace opencl
