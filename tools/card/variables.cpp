#include "variables.hpp"

namespace card {

Variables::Variables(const Zebin& zebin, const opencl::Program& program, const AddressSpace& space,
                     uint64_t base)
    : space_(space) {
  const auto hostNames = readHostNames(zebin.section(".ze_info"));
  for (const Zebin::Variable& variable : zebin.variables()) {
    const auto renamed = hostNames.find(variable.name);
    const opencl::Global global =
        program.global(renamed == hostNames.end() ? variable.name : renamed->second);
    if (!global.address) // it is private to the module, so the CPU's is the only one in use
      continue;
    const size_t size = std::min(variable.size, global.size);
    const char* onCpu = static_cast<char*>(global.address);
    space.read(base + variable.offset, global.address, size);
    copies_.push_back({base + variable.offset, onCpu, {onCpu, size}});
  }
}

void Variables::writeBack() const {
  for (const auto& [address, onCpu, before] : copies_)
    if (before.compare(0, before.size(), onCpu, before.size()) != 0)
      space_.write(address, onCpu, before.size());
}

} // namespace card
