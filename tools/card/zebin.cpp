#include "zebin.hpp"

#include <cstring>
#include <elf.h>

namespace card {
namespace {

constexpr uint16_t kMachineIntelGt = 205;
constexpr uint32_t kRelocationOf64Bits = 1; // the other kinds patch 32

// Zeros where the bytes end too soon.
template <class T> T recordAt(std::string_view bytes, uint64_t offset) {
  T record = {};
  if (offset <= bytes.size() && sizeof record <= bytes.size() - offset)
    std::memcpy(&record, bytes.data() + offset, sizeof record);
  return record;
}

std::string_view textAt(std::string_view table, size_t offset) {
  table.remove_prefix(std::min(offset, table.size()));
  return table.substr(0, table.find('\0'));
}

} // namespace

uint64_t Zebin::sizeFromHeader(std::string_view bytes) {
  const auto header = recordAt<Elf64_Ehdr>(bytes, 0);
  const bool isZebin = bytes.substr(0, kMagic.size()) == kMagic &&
                       header.e_machine == kMachineIntelGt && header.e_shoff <= UINT32_MAX;
  return isZebin ? header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr) : 0;
}

std::optional<Zebin> Zebin::read(std::string_view bytes) {
  if (const uint64_t size = sizeFromHeader(bytes); size == 0 || size > bytes.size())
    return {};
  const auto header = recordAt<Elf64_Ehdr>(bytes, 0);
  const auto entry = [&](uint32_t index) {
    return recordAt<Elf64_Shdr>(bytes, header.e_shoff + index * sizeof(Elf64_Shdr));
  };
  const auto content = [&](const Elf64_Shdr& section) {
    return bytes.substr(std::min<uint64_t>(section.sh_offset, bytes.size()), section.sh_size);
  };
  const std::string_view names = content(entry(header.e_shstrndx));
  Zebin zebin;
  for (uint32_t index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr section = entry(index);
    zebin.sections_[zebin.names_.emplace_back(textAt(names, section.sh_name))] = content(section);
  }
  return zebin;
}

std::string_view Zebin::section(const std::string& name) const {
  const auto found = sections_.find(name);
  return found == sections_.end() ? std::string_view() : found->second;
}

bool Zebin::isFor(uint32_t ipVersion) const {
  const std::string_view wanted(reinterpret_cast<const char*>(&ipVersion), sizeof ipVersion);
  return section(".note.intelgt.compat").find(wanted) != std::string_view::npos;
}

bool Zebin::isLoadedAt(const KernelInfo& kernel, uint32_t skipped, std::string_view loaded) const {
  const std::string name = ".text." + kernel.name;
  std::string code(section(name));
  if (code.size() <= skipped || code.size() - skipped > loaded.size())
    return false;
  for (const auto& [prefix, stride] :
       {std::pair(".rel", sizeof(Elf64_Rel)), std::pair(".rela", sizeof(Elf64_Rela))}) {
    const std::string_view table = section(prefix + name);
    for (size_t at = 0; at < table.size(); at += stride) {
      const auto relocation = recordAt<Elf64_Rel>(table, at);
      const size_t width = ELF64_R_TYPE(relocation.r_info) == kRelocationOf64Bits ? 8 : 4;
      if (relocation.r_offset >= skipped && relocation.r_offset + width <= code.size())
        code.replace(relocation.r_offset, width, loaded, relocation.r_offset - skipped, width);
    }
  }
  return code.compare(skipped, code.npos, loaded, 0, code.size() - skipped) == 0;
}

// The segment has the variables with initial values, and then those that start as zeros.
std::vector<Zebin::Variable> Zebin::variables() const {
  std::vector<Variable> found;
  const std::string_view symbols = section(".symtab");
  for (size_t at = 0; at < symbols.size(); at += sizeof(Elf64_Sym)) {
    const auto symbol = recordAt<Elf64_Sym>(symbols, at);
    const std::string_view home = symbol.st_shndx < names_.size() ? names_[symbol.st_shndx] : "";
    if (home != ".data.global" && home != ".bss.global")
      continue;
    const uint64_t start = home == ".bss.global" ? section(".data.global").size() : 0;
    found.push_back({std::string(textAt(section(".strtab"), symbol.st_name)),
                     start + symbol.st_value, symbol.st_size});
  }
  return found;
}

} // namespace card
