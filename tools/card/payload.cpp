#include "payload.hpp"

#include "report.hpp"

#include <algorithm>
#include <cstring>

namespace card {
namespace {

using Kind = spirv::Parameter::Kind;

// Fields that the CPU's runtime has its own form of, or that only the machine code needs.
constexpr std::string_view kImplicit[] = {"buffer_offset",       "buffer_size",
                                          "const_base",          "enqueued_local_size",
                                          "global_base",         "global_id_offset",
                                          "global_size",         "group_count",
                                          "implicit_arg_buffer", "indirect_data_pointer",
                                          "inline_sampler",      "local_size",
                                          "printf_buffer",       "private_base_stateless",
                                          "scratch_pointer",     "work_dimensions"};

constexpr uint64_t kSamplerStateSize = 16;

bool isImplicit(const std::string& type) {
  return std::count(std::begin(kImplicit), std::end(kImplicit), type) ||
         type.rfind("image_", 0) == 0 || type.rfind("sampler_", 0) == 0;
}

uint64_t numberIn(const Payload& payload, const PayloadField& field) {
  uint64_t number = 0;
  std::memcpy(&number, &payload.bytes[field.offset], std::min<size_t>(field.size, sizeof number));
  return number;
}

// The payload has only each argument's place in the group's local memory. It ends at the next.
size_t localSizeOf(const Payload& payload, const PayloadField& field) {
  const uint64_t start = numberIn(payload, field);
  uint64_t end = std::max(payload.localMemory, start);
  for (const PayloadField& other : payload.kernel.payload)
    if (other.addressMode == "slm" && numberIn(payload, other) > start)
      end = std::min(end, numberIn(payload, other));
  return end - start;
}

uint64_t surfaceStateOf(const Payload& payload, const PayloadField& field,
                        const Streamer& streamer) {
  if (field.addressMode == "bindless")
    return streamer.bases.bindless + numberIn(payload, field);
  for (const Binding& binding : payload.kernel.bindings)
    if (binding.argument == field.argument)
      return streamer.bases.surface +
             (streamer.space().load<uint32_t>(payload.bindingTable + 4 * binding.slot) & ~63u);
  unknown("where kernel " + payload.kernel.name + " finds the image in argument " +
          std::to_string(field.argument));
}

bool hasAddress(const KernelInfo& kernel, uint32_t argument) {
  return std::any_of(kernel.payload.begin(), kernel.payload.end(), [&](const PayloadField& field) {
    return field.argument == argument &&
           (field.type == "buffer_address" || field.addressMode == "stateless");
  });
}

} // namespace

std::vector<opencl::Argument> Payload::arguments(const spirv::EntryPoint& entry,
                                                 const Streamer& streamer, Images& images) const {
  const auto refuseField = [&](const PayloadField& field) {
    unknown("kernel " + kernel.name + "'s argument of type " + field.type +
            (field.addressMode.empty() ? "" : ", " + field.addressMode));
  };
  std::vector<opencl::Argument> arguments; // zeros, where the machine code needs none of one
  for (const spirv::Parameter& parameter : entry.parameters) {
    if (parameter.kind == Kind::opaque)
      unknown("the type of argument " + std::to_string(arguments.size()) + " of kernel " +
              kernel.name);
    arguments.push_back({parameter.kind, std::string(parameter.size, '\0')});
  }
  for (const PayloadField& field : kernel.payload) {
    if (isImplicit(field.type))
      continue;
    const bool explicitly = field.type == "arg_byvalue" || field.type == "arg_bypointer" ||
                            field.type == "buffer_address";
    if (!explicitly || field.argument >= arguments.size())
      refuseField(field);
    std::string& value = arguments[field.argument].bytes;
    const spirv::Parameter& parameter = entry.parameters[field.argument];
    if (parameter.kind == Kind::image) {
      arguments[field.argument] = images.bind(parameter, surfaceStateOf(*this, field, streamer));
    } else if (parameter.kind == Kind::sampler) {
      arguments[field.argument].sampling =
          samplingAt(streamer.space(), samplers + kSamplerStateSize * field.sampler);
    } else if (field.addressMode == "slm") {
      const size_t size = localSizeOf(*this, field);
      value.assign(reinterpret_cast<const char*>(&size), sizeof size);
    } else if (field.addressMode == "stateful" || field.addressMode == "bindless") {
      if (!hasAddress(kernel, field.argument))
        refuseField(field);
    } else if (field.offsetInArgument + field.size <= value.size()) {
      value.replace(field.offsetInArgument, field.size, bytes, field.offset, field.size);
    } else {
      refuseField(field);
    }
  }
  return arguments;
}

uint64_t Payload::address(const std::string& type) const {
  for (const PayloadField& field : kernel.payload)
    if (field.type == type)
      return numberIn(*this, field);
  return 0;
}

std::optional<Size3> Payload::triple(const std::string& type, size_t rest) const {
  for (const PayloadField& field : kernel.payload) {
    if (field.type != type)
      continue;
    Size3 numbers = {rest, rest, rest};
    for (uint32_t axis = 0; axis < std::min(field.size / 4, 3u); ++axis)
      numbers[axis] = numberIn(*this, {{}, {}, {}, field.offset + 4 * axis, 4});
    return numbers;
  }
  return {};
}

} // namespace card
