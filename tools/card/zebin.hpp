// A zebin: the ELF file into which the GPU compiler puts a module's machine code, and its SPIR-V.
#pragma once

#include "ze_info.hpp"

#include <map>
#include <optional>

namespace card {

// It only looks into the bytes, which must outlive it.
class Zebin {
public:
  static constexpr std::string_view kMagic = "\177ELF\2\1\1";
  static constexpr size_t kHeaderSize = 64;

  // Where the section table ends, if the bytes start with a zebin's header; else 0.
  static uint64_t sizeFromHeader(std::string_view bytes);

  // None, unless the bytes start with a whole zebin.
  static std::optional<Zebin> read(std::string_view bytes);

  // Empty if there is none of that name.
  std::string_view section(const std::string& name) const;

  bool isFor(uint32_t ipVersion) const;

  // Whether `loaded` starts with the kernel's code from `skipped` on, as the driver would patch it.
  bool isLoadedAt(const KernelInfo& kernel, uint32_t skipped, std::string_view loaded) const;

  struct Variable {
    std::string name;
    uint64_t offset, size; // in the segment that the driver makes of them
  };

  // Those that a kernel can write.
  std::vector<Variable> variables() const;

private:
  std::vector<std::string_view> names_; // of the sections, in order
  std::map<std::string_view, std::string_view> sections_;
};

} // namespace card
