#include "mmu.hpp"

#include "models.hpp"
#include "report.hpp"

#include <cstring>
#include <sys/mman.h>

namespace card::mmu {
namespace {

// The same two structures are in the OpenCL C below.
struct Range {
  uint64_t address, size, memory, writable;
};

struct State {
  const Range* ranges; // first those of the arguments, then all in order
  uint64_t likely, count;
  void* scratch; // where an access goes after a fault, so that the kernel can end
  uint64_t faulted, faultAddress, faultSize, faultMode;
};

constexpr char kSource[] = R"(
typedef struct { ulong address, size, memory, writable; } Range;
typedef struct {
  global const Range* ranges;
  ulong likely, count, scratch;
  int faulted, padding;
  ulong faultAddress, faultSize, faultMode;
} State;

global State* global zelit_mmu;

__attribute__((noinline)) ulong zelit_translate(ulong pointer, ulong index, ulong size, ulong mode) {
  global State* state = zelit_mmu;
  global const Range* ranges = state->ranges;
  const ulong wanted = pointer + index * size, address = wanted & 0xffffffffffff;
  ulong at = 0;
  while (at < state->likely && address - ranges[at].address >= ranges[at].size)
    ++at;
  if (at == state->likely)
    for (ulong end = state->count; end - at > 1;) {
      const ulong middle = (at + end) / 2;
      if (ranges[middle].address <= address)
        at = middle;
      else
        end = middle;
    }
  const ulong offset = address - ranges[at].address;
  if (offset < ranges[at].size) {
    if (size <= ranges[at].size - offset && (ranges[at].writable || !(mode & 1)))
      return ranges[at].memory + offset - index * size;
  } else if (size == 0 || (mode & 2 && wanted >= 0x10000 && wanted >> 47 == 0)) {
    return pointer;
  }
  if (atomic_xchg(&state->faulted, 1) == 0) {
    state->faultAddress = wanted;
    state->faultSize = size;
    state->faultMode = mode;
  }
  return state->scratch - index * size;
}
)";

// Set in a pointer argument that leads nowhere, so that it can't pass for one of the CPU's.
constexpr uint64_t kUnmappedTag = uint64_t{1} << 62;

Range rangeOf(const Mapping& mapping) {
  return {mapping.address, mapping.size, reinterpret_cast<uint64_t>(mapping.memory),
          mapping.writable};
}

std::vector<Range> rangesOfArguments(opencl::Launch& launch, const AddressSpace& space,
                                     std::vector<Mapping>& held) {
  std::vector<Range> ranges;
  for (opencl::Argument& argument : launch.arguments) {
    if (argument.kind != spirv::Parameter::Kind::pointer)
      continue;
    uint64_t pointer;
    std::memcpy(&pointer, argument.bytes.data(), sizeof pointer);
    if (const std::optional<Mapping> mapping = space.find(pointer))
      ranges.push_back(rangeOf(held.emplace_back(*mapping)));
    else if (pointer)
      pointer |= kUnmappedTag;
    std::memcpy(argument.bytes.data(), &pointer, sizeof pointer);
  }
  return ranges;
}

[[noreturn]] void raiseFault(const State& state, const std::string& kernel,
                             const AddressSpace& space) {
  uint64_t address = state.faultAddress;
  if (address >> 62 == 1)
    address &= ~kUnmappedTag;
  const bool write = state.faultMode & kWrites;
  if (const auto first = space.find(address); first && first->size < state.faultSize) {
    address += first->size;
    if (space.find(address))
      unsupported("the emulated card can't split one access between two mappings, as kernel " +
                  kernel + " needs at " + hex(address));
  }
  pageFault(address, write, "kernel " + kernel);
}

} // namespace

std::string source() {
  return kSource;
}

void run(const opencl::Program& program, opencl::Launch launch, const AddressSpace& space) {
  static void* const scratch = mmap(nullptr, 16 * MiB, PROT_READ | PROT_WRITE,
                                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  void* const variable = program.global("zelit_mmu").address;
  if (!variable)
    throw Exiting{};

  std::vector<Mapping> held, all = space.mappings();
  std::vector<Range> ranges = rangesOfArguments(launch, space, held);
  const uint64_t likely = ranges.size();
  for (const Mapping& mapping : all)
    ranges.push_back(rangeOf(mapping));
  State state = {ranges.data(), likely, ranges.size(), scratch, 0, 0, 0, 0};
  *static_cast<State**>(variable) = &state;
  program.run(launch);
  if (state.faulted)
    raiseFault(state, launch.kernel, space);
}

} // namespace card::mmu
