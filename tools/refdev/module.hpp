#pragma once

#include "handles.hpp"
#include "opencl.hpp"

namespace refdev {

struct Module : Object {
  using Handle = ze_module_handle_t;
  static constexpr const char* kKind = "module";

  Module(std::string binary, const std::string& options)
      : binary(std::move(binary)), entryPoints(spirv::readEntryPoints(this->binary)),
        program(this->binary, options) {}

  const std::string binary; // SPIR-V, which is this device's native format too
  const std::vector<spirv::EntryPoint> entryPoints;
  const opencl::Program program;
};

} // namespace refdev
