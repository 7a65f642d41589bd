// Kernels, and the appends that launch them.
#include "allocation.hpp"
#include "command_list.hpp"
#include "faults.hpp"
#include "image.hpp"
#include "module.hpp"
#include "query.hpp"

namespace refdev {
namespace {

using ParameterKind = spirv::Parameter::Kind;
using Size3 = std::array<size_t, 3>;

struct Kernel : Object {
  using Handle = ze_kernel_handle_t;
  static constexpr const char* kKind = "kernel";

  Kernel(const Module& module, const spirv::EntryPoint& entryPoint)
      : program(module.linkedProgram()), entryPoint(entryPoint) {
    for (const spirv::Parameter& parameter : entryPoint.parameters) {
      if (parameter.kind == ParameterKind::opaque)
        refuse(missingCall("zeKernelCreate"), "a parameter's type is not implemented");
      arguments.push_back({parameter.kind, std::string(parameter.size, '\0')});
    }
    if (const auto& required = entryPoint.requiredGroupSize; required[0] != 0)
      groupSize = {required[0], required[1], required[2]};
  }

  void setArgument(uint32_t index, size_t size, const void* value) {
    if (index >= arguments.size())
      refuse(ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX,
             entryPoint.name + " has no argument " + std::to_string(index));
    std::string& bytes = arguments[index].bytes;
    if (arguments[index].kind == ParameterKind::local)
      std::memcpy(bytes.data(), &size, sizeof size);
    else if (!value)
      bytes.assign(bytes.size(), '\0');
    else if (size == bytes.size())
      std::memcpy(bytes.data(), value, size);
    else
      refuse(ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE,
             "argument " + std::to_string(index) + " of " + entryPoint.name + " has " +
                 std::to_string(bytes.size()) + " bytes, not " + std::to_string(size));
  }

  void setGroupSize(const Size3& size) {
    const auto& required = entryPoint.requiredGroupSize;
    const auto [smallest, largest] = std::minmax_element(size.begin(), size.end());
    if (*smallest == 0 || *largest > kMaxGroupSize || size[0] * size[1] * size[2] > kMaxGroupSize ||
        (required[0] != 0 && !std::equal(size.begin(), size.end(), required.begin())))
      refuse(ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION,
             "the group size is empty, too large, or not the one that the kernel requires");
    groupSize = size;
  }

  const std::shared_ptr<const opencl::Program> program;
  const spirv::EntryPoint entryPoint;
  std::vector<opencl::Argument> arguments;
  Size3 groupSize = {1, 1, 1};
  Size3 offset = {};
};

void* pointerAt(const std::string& bytes, size_t offset) {
  void* pointer;
  std::memcpy(&pointer, bytes.data() + offset, sizeof pointer);
  return pointer;
}

// Puts what each image and sampler is in place of its handle.
void resolveHandles(opencl::Launch& launch) {
  for (opencl::Argument& argument : launch.arguments) {
    if (argument.kind == ParameterKind::image) {
      const auto image = lookUp<Image>(static_cast<Image::Handle>(pointerAt(argument.bytes, 0)));
      const char* pixels = image->storage.base();
      std::memcpy(argument.bytes.data(), &pixels, sizeof pixels);
      argument.image = image->layout;
    } else if (argument.kind == ParameterKind::sampler) {
      const auto handle = static_cast<Sampler::Handle>(pointerAt(argument.bytes, 0));
      argument.sampling = lookUp<Sampler>(handle)->sampling;
    }
  }
}

// A GPU can't reach ordinary host memory. The CPU could, so the kernel is given an address that
// faults if it is followed.
void withholdHostPointers(opencl::Launch& launch) {
  static const char* const unmapped = pages::reserve(kMaxAllocationSize, pages::kSize);
  for (size_t i = 0; i < launch.arguments.size(); ++i) {
    opencl::Argument& argument = launch.arguments[i];
    if (argument.kind != ParameterKind::pointer)
      continue;
    const void* pointer = pointerAt(argument.bytes, 0);
    if (pointer && !Allocation::around(pointer)) {
      report("argument " + std::to_string(i) + " of " + launch.kernel + ", " + hex(pointer) +
             ", is not Level Zero memory; using it will fault");
      std::memcpy(argument.bytes.data(), &unmapped, sizeof unmapped);
    }
  }
}

// A value may be a struct that holds pointers, so any word of one that lands in a live allocation
// counts too.
std::vector<const void*> pointersIn(const std::vector<opencl::Argument>& arguments) {
  std::vector<const void*> pointers;
  for (const opencl::Argument& argument : arguments)
    for (size_t at = 0; at + sizeof(void*) <= argument.bytes.size(); at += sizeof(void*))
      if (const void* word = pointerAt(argument.bytes, at);
          argument.kind == ParameterKind::pointer || Allocation::findLive(word))
        pointers.push_back(word);
  return pointers;
}

// The launch takes a copy of the kernel's state, which the caller may change straight away.
ze_result_t appendLaunch(CommandList& list, const Kernel& kernel, const ze_group_count_t& groups,
                         const EventArguments& events) {
  if (list.group != kComputeGroup)
    refuse(ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE, "a copy engine can't run kernels");
  const Size3& group = kernel.groupSize;
  const Size3 global = {groups.groupCountX * group[0], groups.groupCountY * group[1],
                        groups.groupCountZ * group[2]};
  opencl::Launch launch = {kernel.entryPoint.name, kernel.arguments, kernel.offset, global, group};
  resolveHandles(launch);
  withholdHostPointers(launch);
  plantedFault().onLaunch(launch, kernel.entryPoint);
  Command command;
  command.kind = Command::Kind::launch;
  command.pointers = pointersIn(launch.arguments);
  if (global[0] != 0 && global[1] != 0 && global[2] != 0)
    command.work = [program = kernel.program, launch] { program->run(launch); };
  return list.append(std::move(command), events);
}

} // namespace

ze_result_t zeKernelCreate(ze_module_handle_t handle, const ze_kernel_desc_t* desc,
                           ze_kernel_handle_t* out) {
  const auto module = lookUp<Module>(handle);
  const std::string name = &required(required(desc).pKernelName);
  required(out);
  for (const spirv::EntryPoint& entryPoint : module->interface.entryPoints) {
    if (entryPoint.name == name) {
      *out = publish(std::make_shared<Kernel>(*module, entryPoint));
      return ZE_RESULT_SUCCESS;
    }
  }
  return ZE_RESULT_ERROR_INVALID_KERNEL_NAME; // no complaint: dpctl asks this way if one exists
}

ze_result_t zeKernelDestroy(ze_kernel_handle_t kernel) {
  return destroy<Kernel>(kernel);
}

ze_result_t zeKernelGetName(ze_kernel_handle_t kernel, size_t* size, char* name) {
  return answerText(size, name, lookUp<Kernel>(kernel)->entryPoint.name);
}

ze_result_t zeKernelGetProperties(ze_kernel_handle_t kernel, ze_kernel_properties_t* out) {
  const spirv::EntryPoint& entryPoint = lookUp<Kernel>(kernel)->entryPoint;
  auto& properties = cleared(out);
  properties.numKernelArgs = entryPoint.parameters.size();
  properties.requiredGroupSizeX = entryPoint.requiredGroupSize[0];
  properties.requiredGroupSizeY = entryPoint.requiredGroupSize[1];
  properties.requiredGroupSizeZ = entryPoint.requiredGroupSize[2];
  properties.requiredSubgroupSize = entryPoint.requiredSubGroupSize;
  properties.maxSubgroupSize = entryPoint.requiredSubGroupSize ? entryPoint.requiredSubGroupSize
                                                               : std::end(kSubGroupSizes)[-1];
  properties.maxNumSubgroups = kMaxGroupSize / properties.maxSubgroupSize;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSetArgumentValue(ze_kernel_handle_t kernel, uint32_t index, size_t size,
                                     const void* value) {
  lookUp<Kernel>(kernel)->setArgument(index, size, value);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSetGroupSize(ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z) {
  lookUp<Kernel>(kernel)->setGroupSize({x, y, z});
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSuggestGroupSize(ze_kernel_handle_t kernel, uint32_t globalX, uint32_t globalY,
                                     uint32_t globalZ, uint32_t* x, uint32_t* y, uint32_t* z) {
  const auto& fixed = lookUp<Kernel>(kernel)->entryPoint.requiredGroupSize;
  const uint32_t global[] = {globalX, globalY, globalZ};
  uint32_t* const suggested[] = {x, y, z};
  uint32_t room = kMaxGroupSize;
  for (size_t axis = 0; axis < 3; ++axis) {
    if (global[axis] == 0)
      refuse(ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION, "the global size is empty");
    uint32_t size = std::min(room, global[axis]);
    while (global[axis] % size != 0)
      --size;
    room /= size;
    required(suggested[axis]) = fixed[axis] ? fixed[axis] : size;
  }
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSetGlobalOffsetExp(ze_kernel_handle_t kernel, uint32_t x, uint32_t y,
                                       uint32_t z) {
  lookUp<Kernel>(kernel)->offset = {x, y, z};
  return ZE_RESULT_SUCCESS;
}

// Every kernel may follow pointers, whatever the flags say.
ze_result_t zeKernelSetIndirectAccess(ze_kernel_handle_t kernel, uint32_t) {
  lookUp<Kernel>(kernel);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListAppendLaunchKernel(ze_command_list_handle_t list,
                                            ze_kernel_handle_t kernel,
                                            const ze_group_count_t* groups,
                                            ze_event_handle_t signal, uint32_t waitCount,
                                            ze_event_handle_t* waits) {
  return appendLaunch(*lookUp<CommandList>(list), *lookUp<Kernel>(kernel), required(groups),
                      {signal, waitCount, waits});
}

ze_result_t zeCommandListAppendLaunchKernelWithArguments(
    ze_command_list_handle_t list, ze_kernel_handle_t handle, const ze_group_count_t groups,
    const ze_group_size_t groupSize, void** values, const void*, ze_event_handle_t signal,
    uint32_t waitCount, ze_event_handle_t* waits) {
  const auto kernel = lookUp<Kernel>(handle);
  kernel->setGroupSize({groupSize.groupSizeX, groupSize.groupSizeY, groupSize.groupSizeZ});
  const auto& parameters = kernel->entryPoint.parameters;
  for (uint32_t i = 0; i < parameters.size(); ++i) {
    const void* value = (&required(values))[i];
    if (parameters[i].kind == ParameterKind::local)
      kernel->setArgument(i, required(static_cast<const size_t*>(value)), nullptr);
    else
      kernel->setArgument(i, parameters[i].size, value);
  }
  return appendLaunch(*lookUp<CommandList>(list), *kernel, groups, {signal, waitCount, waits});
}

} // namespace refdev
