// Modules and their build logs.
#include "module.hpp"

#include "context.hpp"
#include "device.hpp"
#include "query.hpp"

namespace refdev {
namespace {

struct BuildLog : Object {
  using Handle = ze_module_build_log_handle_t;
  static constexpr const char* kKind = "build log";

  std::string text;
};

[[noreturn]] void lacksFeature(const std::string& feature) {
  refuse(missingCall("zeModuleCreate"), feature + " are not implemented");
}

// The adapters pass even a lone module in the extension that links several.
ze_module_desc_t soleInput(ze_module_desc_t desc) {
  const auto* program = chained<ze_module_program_exp_desc_t>(desc.pNext);
  if (!program)
    return desc;
  if (program->count != 1)
    lacksFeature("linked modules");
  desc.inputSize = required(program->inputSizes);
  desc.pInputModule = required(program->pInputModules);
  if (program->pBuildFlags)
    desc.pBuildFlags = *program->pBuildFlags;
  desc.pConstants = program->pConstants ? *program->pConstants : nullptr;
  return desc;
}

// OpenCL would refuse the other flags, which tune the GPU's compiler.
std::string openclOptions(const char* buildFlags) {
  const std::string flags = std::string(" ") + (buildFlags ? buildFlags : "") + " ";
  std::string options;
  for (size_t at = 0; (at = flags.find(" -cl-", at)) != std::string::npos; ++at)
    if (flags.compare(at, 10, " -cl-intel") != 0)
      options += flags.substr(at, flags.find(' ', at + 1) - at);
  return options;
}

std::shared_ptr<Module> buildModule(const ze_module_desc_t& desc) {
  if (desc.pConstants && desc.pConstants->numConstants > 0)
    lacksFeature("specialization constants");
  if (desc.inputSize == 0)
    refuse(ZE_RESULT_ERROR_INVALID_SIZE, "the module is empty");
  std::string binary(reinterpret_cast<const char*>(&required(desc.pInputModule)), desc.inputSize);
  Unlocked unlocked;
  return std::make_shared<Module>(std::move(binary), openclOptions(desc.pBuildFlags));
}

} // namespace

ze_result_t zeModuleCreate(ze_context_handle_t context, ze_device_handle_t device,
                           const ze_module_desc_t* desc, ze_module_handle_t* out,
                           ze_module_build_log_handle_t* logOut) {
  lookUp<Context>(context);
  lookUp<Device>(device);
  required(desc);
  required(out);
  const auto log = std::make_shared<BuildLog>();
  if (logOut)
    *logOut = publish(log);
  try {
    *out = publish(buildModule(soleInput(*desc)));
  } catch (Refusal& refusal) {
    log->text = refusal.reason;
    if (desc->format == ZE_MODULE_FORMAT_NATIVE &&
        refusal.result == ZE_RESULT_ERROR_MODULE_BUILD_FAILURE)
      refusal.result = ZE_RESULT_ERROR_INVALID_NATIVE_BINARY;
    throw;
  }
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleDestroy(ze_module_handle_t module) {
  return destroy<Module>(module);
}

ze_result_t zeModuleGetProperties(ze_module_handle_t module, ze_module_properties_t* out) {
  lookUp<Module>(module);
  cleared(out); // no imports: a module that needs any doesn't build
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleGetKernelNames(ze_module_handle_t module, uint32_t* count, const char** out) {
  std::vector<const char*> names;
  for (const spirv::EntryPoint& entryPoint : lookUp<Module>(module)->entryPoints)
    names.push_back(entryPoint.name.c_str());
  return answerList(count, out, names.data(), names.size());
}

ze_result_t zeModuleGetNativeBinary(ze_module_handle_t module, size_t* size, uint8_t* out) {
  const std::string& binary = lookUp<Module>(module)->binary;
  return answerList(size, reinterpret_cast<char*>(out), binary.data(), binary.size());
}

ze_result_t zeModuleBuildLogDestroy(ze_module_build_log_handle_t log) {
  return destroy<BuildLog>(log);
}

ze_result_t zeModuleBuildLogGetString(ze_module_build_log_handle_t log, size_t* size, char* out) {
  return answerText(size, out, lookUp<BuildLog>(log)->text);
}

} // namespace refdev
