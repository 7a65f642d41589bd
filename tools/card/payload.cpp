#include "payload.hpp"

#include "report.hpp"

#include <algorithm>
#include <cstring>

namespace card {
namespace {

using Kind = spirv::Parameter::Kind;

// Fields that the CPU's runtime has its own form of, or that only the machine code needs.
constexpr std::string_view kImplicit[] = {"buffer_offset",
                                          "buffer_size",
                                          "const_base",
                                          "enqueued_local_size",
                                          "global_base",
                                          "global_id_offset",
                                          "global_size",
                                          "group_count",
                                          "implicit_arg_buffer",
                                          "indirect_data_pointer",
                                          "local_size",
                                          "printf_buffer",
                                          "private_base_stateless",
                                          "scratch_pointer",
                                          "work_dimensions"};

uint64_t numberIn(const Payload& payload, const PayloadField& field) {
  uint64_t number = 0;
  std::memcpy(&number, &payload.bytes[field.offset], std::min<size_t>(field.size, sizeof number));
  return number;
}

// The payload has only each argument's place in the group's local memory. It ends at the next.
size_t localSizeOf(const Payload& payload, const PayloadField& field, size_t localMemory) {
  const uint64_t start = numberIn(payload, field);
  uint64_t end = std::max(localMemory, start);
  for (const PayloadField& other : payload.kernel.payload)
    if (other.addressMode == "slm" && numberIn(payload, other) > start)
      end = std::min(end, numberIn(payload, other));
  return end - start;
}

bool hasAddress(const KernelInfo& kernel, uint32_t argument) {
  return std::any_of(kernel.payload.begin(), kernel.payload.end(), [&](const PayloadField& field) {
    return field.argument == argument &&
           (field.type == "buffer_address" || field.addressMode == "stateless");
  });
}

} // namespace

std::vector<opencl::Argument> Payload::arguments(const spirv::EntryPoint& entry,
                                                 size_t localMemory) const {
  const auto refuseField = [&](const PayloadField& field) {
    unknown("kernel " + kernel.name + "'s argument of type " + field.type +
            (field.addressMode.empty() ? "" : ", " + field.addressMode));
  };
  std::vector<opencl::Argument> arguments; // zeros, where the machine code needs none of one
  for (const spirv::Parameter& parameter : entry.parameters) {
    if (parameter.kind == Kind::image || parameter.kind == Kind::sampler)
      unsupported("the emulated card has no images or samplers, and kernel " + kernel.name +
                  " takes one");
    if (parameter.kind == Kind::opaque)
      unknown("the type of argument " + std::to_string(arguments.size()) + " of kernel " +
              kernel.name);
    arguments.push_back({parameter.kind, std::string(parameter.size, '\0')});
  }
  for (const PayloadField& field : kernel.payload) {
    if (std::count(std::begin(kImplicit), std::end(kImplicit), field.type))
      continue;
    const bool explicitly = field.type == "arg_byvalue" || field.type == "arg_bypointer" ||
                            field.type == "buffer_address";
    if (!explicitly || field.argument >= arguments.size())
      refuseField(field);
    std::string& value = arguments[field.argument].bytes;
    if (field.addressMode == "slm") {
      const size_t size = localSizeOf(*this, field, localMemory);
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
