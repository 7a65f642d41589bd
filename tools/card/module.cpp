#include "module.hpp"

#include "instrument.hpp"
#include "mmu.hpp"
#include "report.hpp"
#include "variables.hpp"

#include <cstring>

namespace card {
namespace {

// What the driver's own kernels take from the GPU compiler.
constexpr char kCompilerBuiltIns[] = R"(
void __builtin_IB_lsc_store_global_uint4(global uint4* base, int index, uint4 value, int caching) {
  vstore4(value, index, (global uint*)base);
}
)";

} // namespace

// The zebin has the SPIR-V as it was given, and beside it the constants' ids and 64-bit values.
std::string Module::specialized() const {
  const std::string_view ids = zebin.section(".misc.specConstantsIds");
  const std::string_view values = zebin.section(".misc.specConstantsValues");
  std::map<uint32_t, const void*> constants;
  for (size_t i = 0; i < std::min(ids.size() / 4, values.size() / 8); ++i) {
    uint32_t id;
    std::memcpy(&id, &ids[4 * i], sizeof id);
    constants[id] = &values[8 * i];
  }
  return spirv::specialize(std::string(zebin.section(".spv")), constants);
}

const spirv::EntryPoint& Module::entryPoint(const std::string& name) {
  const std::lock_guard<std::mutex> held(mutex_);
  if (zebin.section(".spv").empty())
    unsupported("the emulated card runs a kernel's SPIR-V, which a module that was linked from "
                "several lacks. The binary of " +
                name + " has none");
  if (!interface_)
    interface_ = spirv::readInterface(std::string(zebin.section(".spv")));
  for (const spirv::EntryPoint& entry : interface_->entryPoints)
    if (entry.name == name)
      return entry;
  unknown("the kernel " + name + ", which is not in its binary's SPIR-V");
}

void Module::run(const opencl::Launch& launch, const AddressSpace& space, uint64_t variables) {
  const std::lock_guard<std::mutex> held(mutex_); // a program has one set of variables
  if (!program_)
    program_.emplace(std::vector<opencl::Source>{
        {instrument(specialized()), ""},
        {mmu::source() + kCompilerBuiltIns, "-cl-std=CL2.0", /*isOpenClC=*/true}});
  std::optional<Variables> copied;
  if (variables)
    copied.emplace(zebin, *program_, space, variables);
  mmu::run(*program_, launch, space);
  if (copied)
    copied->writeBack();
}

} // namespace card
