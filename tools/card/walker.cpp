// COMPUTE_WALKER, which launches a kernel.
#include "clock.hpp"
#include "commands.hpp"
#include "doorbell.hpp"
#include "faults.hpp"
#include "kernel_finder.hpp"
#include "payload.hpp"
#include "report.hpp"

namespace card {
namespace {

// Where the command's fields are.
enum Word : size_t {
  kIndirectDataStart = 3,
  kDispatch = 4,
  kExecutionMask = 5,
  kLocalMaximum = 6,
  kGroupCounts = 7,
  kKernelStart = 19,
  kSamplers = 22,
  kBindingTable = 23,
  kThreadGroup = 24,
  kPostSync = 27,
  kInlineData = 32,
};

constexpr size_t kInlineBytes = 32;

bool makesLocalIds(const Command& walker) {
  return walker.bit(kDispatch, 29);
}

size_t localMemoryOf(const Command& walker) {
  constexpr size_t kKiB[] = {0, 1, 2, 4, 8, 16, 32, 64, 24, 48, 96, 128};
  const uint32_t code = walker.bits(kThreadGroup, 16, 20);
  if (code >= std::size(kKiB))
    unknown("the local memory size " + hex(code));
  return kKiB[code] * 1024;
}

Payload payloadOf(const Streamer& streamer, const Command& walker, const KernelInfo& kernel) {
  std::string bytes = walker.bit(kDispatch, 25) ? walker.bytes(kInlineData, kInlineBytes) : "";
  const size_t inlined = bytes.size();
  for (const PayloadField& field : kernel.payload)
    bytes.resize(std::max<size_t>(bytes.size(), field.offset + field.size));
  streamer.space().read(streamer.bases.general + (walker[kIndirectDataStart] & ~63u),
                        bytes.data() + inlined, bytes.size() - inlined);
  return {kernel, bytes, localMemoryOf(walker),
          streamer.bases.bindingTables + (walker.bits(kBindingTable, 5, 20) << 5),
          streamer.bases.dynamic + (walker[kSamplers] & ~31u)};
}

Size3 groupSizeOf(const Command& walker, const Payload& payload, const spirv::EntryPoint& entry) {
  for (const char* type : {"enqueued_local_size", "local_size"})
    if (const std::optional<Size3> size = payload.triple(type, 1))
      return *size;
  if (const auto [x, y, z] = entry.requiredGroupSize; x)
    return {x, y, z};
  if (makesLocalIds(walker))
    return {walker.bits(kLocalMaximum, 0, 9) + 1, walker.bits(kLocalMaximum, 10, 19) + 1,
            walker.bits(kLocalMaximum, 20, 29) + 1};
  // A kernel that never asks for the group's shape needs only the right number of work-items.
  const uint32_t lanes = 8 << walker.bits(kDispatch, 30, 31),
                 threads = walker.bits(kThreadGroup, 0, 9);
  return {(threads - 1) * lanes +
              std::min<uint32_t>(__builtin_popcount(walker[kExecutionMask]), lanes),
          1, 1};
}

// False if the kernel is not to run.
bool plantFault(const Streamer& streamer, opencl::Launch& launch, const spirv::EntryPoint& entry) {
  if (isPlanted(Fault::hang))
    streamer.waitUntil([] { return false; });
  if (isPlanted(Fault::deviceLost))
    throw Stop{Stop::Kind::reset, {}};
  if (isPlanted(Fault::writePastEnd))
    opencl::addLayer(launch, entry);
  return !isPlanted(Fault::kernelSkipped);
}

void launchKernel(Streamer& streamer, const Command& walker) {
  Size3 groups;
  for (size_t axis = 0; axis < 3; ++axis)
    if (!(groups[axis] = walker.bit(0, 10) ? streamer.readRegister(kGroupCountX + 4 * axis)
                                           : walker[kGroupCounts + axis]))
      return;
  const Mapping code =
      streamer.space().require(streamer.bases.instruction + (walker[kKernelStart] & ~63u), false);
  const auto [module, kernel] = kernel_finder::find({code.memory, code.size});
  const spirv::EntryPoint& entry = module.entryPoint(kernel.name);
  const Payload payload = payloadOf(streamer, walker, kernel);
  Images images(streamer.space());
  opencl::Launch launch = {kernel.name, payload.arguments(entry, streamer, images),
                           payload.triple("global_id_offset", 0).value_or(Size3{}), groups,
                           groupSizeOf(walker, payload, entry)};
  for (size_t axis = 0; axis < 3; ++axis)
    launch.globalSize[axis] *= launch.groupSize[axis];
  if (module.isDrivers || plantFault(streamer, launch, entry))
    module.run(launch, streamer.space(), payload.address("global_base"));
  images.writeBack();
}

void signalEnd(const AddressSpace& space, const Command& walker, uint64_t start) {
  const uint64_t address = walker.qword(kPostSync + 1);
  switch (walker.bits(kPostSync, 0, 1)) {
  case 1:
    space.store(address, walker.qword(kPostSync + 3));
    break;
  case 3: // the context's and the global start, then their ends; the driver polls the context's
    const uint64_t end = ticks();
    for (const size_t slot : {0, 1, 3, 2})
      space.store(address + slot * sizeof end, slot < 2 ? start : end);
  }
  doorbell::ring();
}

} // namespace

void computeWalker(Streamer& streamer, const Command& walker) {
  const uint64_t start = ticks();
  try {
    launchKernel(streamer, walker);
  } catch (const Exiting&) {
    // No one will read the result, and a runtime that met a lost device in its teardown might
    // abort.
  }
  signalEnd(streamer.space(), walker, start);
}

} // namespace card
