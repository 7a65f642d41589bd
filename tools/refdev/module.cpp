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

// OpenCL would refuse the other flags, which tune the GPU's compiler.
std::string openclOptions(const char* buildFlags) {
  const std::string flags = std::string(" ") + (buildFlags ? buildFlags : "") + " ";
  std::string options;
  for (size_t at = 0; (at = flags.find(" -cl-", at)) != std::string::npos; ++at)
    if (flags.compare(at, 10, " -cl-intel") != 0)
      options += flags.substr(at, flags.find(' ', at + 1) - at);
  return options;
}

template <class T> void extend(std::vector<T>& items, const std::vector<T>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

template <class T> bool contains(const std::vector<T>& items, const T& item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

// Whether the name stands in the text as a word of its own.
bool mentions(const std::string& text, const std::string& name) {
  const auto inWord = [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; };
  for (size_t at = 0; !name.empty() && (at = text.find(name, at)) != std::string::npos; ++at)
    if ((at == 0 || !inWord(text[at - 1])) && !inWord(text[at + name.size()]))
      return true;
  return false;
}

std::map<uint32_t, const void*> byId(const ze_module_constants_t& constants) {
  std::map<uint32_t, const void*> values;
  for (uint32_t i = 0; i < constants.numConstants; ++i)
    values[(&required(constants.pConstantIds))[i]] =
        &required(static_cast<const char*>((&required(constants.pConstantValues))[i]));
  return values;
}

void addInput(Module& module, const uint8_t* bytes, size_t size, const char* flags,
              const ze_module_constants_t* constants) {
  if (size == 0)
    refuse(ZE_RESULT_ERROR_INVALID_SIZE, "the module is empty");
  for (std::string& binary :
       spirv::split({reinterpret_cast<const char*>(&required(bytes)), size})) {
    if (constants)
      binary = spirv::specialize(binary, byId(*constants));
    const spirv::Interface interface = spirv::readInterface(binary);
    extend(module.interface.entryPoints, interface.entryPoints);
    extend(module.interface.imports, interface.imports);
    extend(module.interface.exports, interface.exports);
    module.sources.push_back({binary, openclOptions(flags)});
  }
}

void addInputs(Module& module, const ze_module_desc_t& desc) {
  const auto* program = chained<ze_module_program_exp_desc_t>(desc.pNext);
  if (!program)
    return addInput(module, desc.pInputModule, desc.inputSize, desc.pBuildFlags, desc.pConstants);
  if (program->count == 0)
    refuse(ZE_RESULT_ERROR_INVALID_SIZE, "the program has no module");
  for (uint32_t i = 0; i < program->count; ++i)
    addInput(module, (&required(program->pInputModules))[i], (&required(program->inputSizes))[i],
             program->pBuildFlags ? program->pBuildFlags[i] : desc.pBuildFlags,
             program->pConstants ? program->pConstants[i] : nullptr);
}

// A module that lacks only imports is left to be linked. The compiler's complaint tells which of
// its imports are not built in.
std::shared_ptr<Module> buildModule(const ze_module_desc_t& desc) {
  Unlocked unlocked;
  const auto module = std::make_shared<Module>();
  addInputs(*module, desc);
  try {
    module->program = std::make_shared<opencl::Program>(module->sources);
  } catch (const Refusal& refusal) {
    for (const std::string& name : module->interface.imports)
      if (!contains(module->interface.exports, name) && mentions(refusal.reason, name))
        module->unresolved.push_back(name);
    if (module->unresolved.empty())
      throw;
  }
  return module;
}

using Modules = std::vector<std::shared_ptr<Module>>;

// The sources of a module, and of those that it needs.
std::vector<opencl::Source> sourcesToLink(const std::shared_ptr<Module>& module,
                                          const Modules& offered) {
  Modules needed = {module};
  std::vector<opencl::Source> sources;
  for (size_t i = 0; i < needed.size(); ++i) {
    for (const opencl::Source& source : needed[i]->sources)
      if (!contains(sources, source)) // one that is linked already holds those that it needed
        sources.push_back(source);
    for (const std::string& name : needed[i]->unresolved) {
      const auto exporter = std::find_if(offered.begin(), offered.end(), [&](const auto& other) {
        return contains(other->interface.exports, name);
      });
      if (exporter == offered.end())
        refuse(ZE_RESULT_ERROR_MODULE_LINK_FAILURE, "no module exports " + name);
      if (!contains(needed, *exporter))
        needed.push_back(*exporter);
    }
  }
  return sources;
}

// Each module gets its own copy of what it imports.
void linkModules(const Modules& modules) {
  for (const auto& module : modules) {
    if (module->program)
      continue;
    const std::vector<opencl::Source> sources = sourcesToLink(module, modules);
    std::shared_ptr<const opencl::Program> program;
    {
      Unlocked unlocked;
      program = std::make_shared<opencl::Program>(sources);
    }
    module->sources = sources;
    module->program = program;
    module->unresolved.clear();
  }
}

} // namespace

const std::shared_ptr<const opencl::Program>& Module::linkedProgram() const {
  if (!program)
    refuse(ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED, "the module still imports " + unresolved[0]);
  return program;
}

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
    *out = publish(buildModule(*desc));
  } catch (Refusal& refusal) {
    log->text = refusal.reason;
    if (desc->format == ZE_MODULE_FORMAT_NATIVE &&
        refusal.result == ZE_RESULT_ERROR_MODULE_BUILD_FAILURE)
      refusal.result = ZE_RESULT_ERROR_INVALID_NATIVE_BINARY;
    throw;
  }
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleDynamicLink(uint32_t count, ze_module_handle_t* handles,
                                ze_module_build_log_handle_t* logOut) {
  const Modules modules = lookUpAll<Module>(count, handles);
  const auto log = std::make_shared<BuildLog>();
  if (logOut)
    *logOut = publish(log);
  try {
    linkModules(modules);
  } catch (Refusal& refusal) {
    log->text = refusal.reason;
    if (refusal.result == ZE_RESULT_ERROR_MODULE_BUILD_FAILURE)
      refusal.result = ZE_RESULT_ERROR_MODULE_LINK_FAILURE;
    throw;
  }
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleGetGlobalPointer(ze_module_handle_t module, const char* name, size_t* size,
                                     void** address) {
  const auto program = lookUp<Module>(module)->linkedProgram();
  Unlocked unlocked;
  const opencl::Global global = program->global(&required(name));
  if (!global.address)
    return ZE_RESULT_ERROR_INVALID_GLOBAL_NAME;
  if (size)
    *size = global.size;
  if (address)
    *address = global.address;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleDestroy(ze_module_handle_t module) {
  return destroy<Module>(module);
}

ze_result_t zeModuleGetProperties(ze_module_handle_t module, ze_module_properties_t* out) {
  cleared(out).flags = lookUp<Module>(module)->program ? 0u : ZE_MODULE_PROPERTY_FLAG_IMPORTS;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleGetKernelNames(ze_module_handle_t module, uint32_t* count, const char** out) {
  std::vector<const char*> names;
  for (const spirv::EntryPoint& entryPoint : lookUp<Module>(module)->interface.entryPoints)
    names.push_back(entryPoint.name.c_str());
  return answerList(count, out, names.data(), names.size());
}

ze_result_t zeModuleGetNativeBinary(ze_module_handle_t module, size_t* size, uint8_t* out) {
  std::string binary;
  for (const opencl::Source& source : lookUp<Module>(module)->sources)
    binary += source.code;
  return answerList(size, reinterpret_cast<char*>(out), binary.data(), binary.size());
}

ze_result_t zeModuleBuildLogDestroy(ze_module_build_log_handle_t log) {
  return destroy<BuildLog>(log);
}

ze_result_t zeModuleBuildLogGetString(ze_module_build_log_handle_t log, size_t* size, char* out) {
  return answerText(size, out, lookUp<BuildLog>(log)->text);
}

} // namespace refdev
