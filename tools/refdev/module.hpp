#pragma once

#include "handles.hpp"
#include "opencl.hpp"

namespace refdev {

struct Module : Object {
  using Handle = ze_module_handle_t;
  static constexpr const char* kKind = "module";

  std::vector<opencl::Source> sources; // specialized; end to end, they are the native binary
  spirv::Interface interface;          // of them all
  std::vector<std::string> unresolved; // until zeModuleDynamicLink finds them
  std::shared_ptr<const opencl::Program> program; // null while any import is unresolved

  const std::shared_ptr<const opencl::Program>& linkedProgram() const;
};

} // namespace refdev
