#include "spirv.hpp"

#include "support.hpp"

#include <algorithm>
#include <cstring>
#include <map>

namespace spirv {
namespace {

constexpr uint32_t kMagic = 0x07230203;
constexpr size_t kHeaderWords = 5;

enum Opcode : uint32_t {
  OpEntryPoint = 15,
  OpExecutionMode = 16,
  OpTypeInt = 21,
  OpTypeFloat = 22,
  OpTypeVector = 23,
  OpTypeImage = 25,
  OpTypeSampler = 26,
  OpTypeArray = 28,
  OpTypeStruct = 30,
  OpTypePointer = 32,
  OpTypeForwardPointer = 39,
  OpConstant = 43,
  OpSpecConstantTrue = 48,
  OpSpecConstantFalse = 49,
  OpSpecConstant = 50,
  OpFunction = 54,
  OpFunctionParameter = 55,
  OpFunctionEnd = 56,
  OpDecorate = 71,
};

constexpr uint32_t kModeLocalSize = 17;
constexpr uint32_t kModeSubgroupSize = 35;
constexpr uint32_t kDecorationSpecId = 1;
constexpr uint32_t kDecorationCPacked = 10;
constexpr uint32_t kDecorationLinkage = 41;
constexpr uint32_t kLinkageImport = 1;
constexpr uint32_t kStorageWorkgroup = 4;
constexpr uint32_t kStorageFunction = 7;

[[noreturn]] void malformed(const char* why) {
  support::fail(support::Failure::build, std::string("the module ") + why);
}

struct Operands {
  const uint32_t* words;
  size_t count;

  uint32_t operator[](size_t index) const {
    if (index >= count)
      malformed("has an instruction with too few operands");
    return words[index];
  }

  std::string text(size_t index) const {
    (*this)[index];
    const char* start = reinterpret_cast<const char*>(words + index);
    return {start, strnlen(start, (count - index) * sizeof(uint32_t))};
  }
};

// What the reader has learned about one result id.
struct Definition {
  size_t size = 0; // a type's, laid out as in C
  size_t alignment = 1;
  bool packed = false;
  Parameter asParameter = {Parameter::Kind::opaque, 0};
  uint32_t constant = 0;
  EntryPoint function;
};

size_t roundUp(size_t size, size_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

class Reader {
public:
  void read(uint32_t opcode, Operands operands) {
    switch (opcode) {
    case OpEntryPoint:
      entries_.emplace_back(operands[1], operands.text(2));
      break;
    case OpExecutionMode:
      readExecutionMode(ids_[operands[0]].function, operands);
      break;
    case OpDecorate:
      ids_[operands[0]].packed |= operands[1] == kDecorationCPacked;
      if (operands[1] == kDecorationLinkage) {
        const bool imported = operands[operands.count - 1] == kLinkageImport;
        (imported ? interface_.imports : interface_.exports).push_back(operands.text(2));
      }
      break;
    case OpConstant:
    case OpSpecConstant:
      ids_[operands[1]].constant = operands[2];
      break;
    case OpFunction:
      function_ = &ids_[operands[1]].function;
      break;
    case OpFunctionParameter:
      if (!function_)
        malformed("has a parameter outside any function");
      function_->parameters.push_back(ids_[operands[0]].asParameter);
      break;
    case OpFunctionEnd:
      function_ = nullptr;
      break;
    default:
      readType(opcode, operands);
    }
  }

  Interface finish() {
    if (function_)
      malformed("is cut short");
    for (const auto& [id, name] : entries_)
      interface_.entryPoints.emplace_back(ids_[id].function).name = name;
    return interface_;
  }

private:
  static void readExecutionMode(EntryPoint& entry, Operands operands) {
    if (operands[1] == kModeLocalSize)
      entry.requiredGroupSize = {operands[2], operands[3], operands[4]};
    else if (operands[1] == kModeSubgroupSize)
      entry.requiredSubGroupSize = operands[2];
  }

  void readType(uint32_t opcode, Operands operands) {
    switch (opcode) {
    case OpTypeInt:
    case OpTypeFloat:
      return defineValue(operands[0], operands[1] / 8, operands[1] / 8);
    case OpTypeVector: {
      const size_t size = ids_[operands[1]].size * (operands[2] == 3 ? 4 : operands[2]);
      return defineValue(operands[0], size, size);
    }
    case OpTypeArray: {
      const Definition& element = ids_[operands[1]];
      return defineValue(operands[0], element.size * ids_[operands[2]].constant, element.alignment);
    }
    case OpTypeImage:
      ids_[operands[0]].asParameter = {Parameter::Kind::image, sizeof(void*), operands[2] + 1,
                                       operands[4] != 0};
      return;
    case OpTypeSampler:
      ids_[operands[0]].asParameter = {Parameter::Kind::sampler, sizeof(void*)};
      return;
    case OpTypeStruct:
      return defineStruct(operands);
    case OpTypeForwardPointer:
    case OpTypePointer:
      return definePointer(opcode, operands);
    }
  }

  void defineValue(uint32_t id, size_t size, size_t alignment) {
    Definition& type = ids_[id];
    type.size = size;
    type.alignment = std::max<size_t>(alignment, 1);
    type.asParameter = {Parameter::Kind::value, size};
  }

  void defineStruct(Operands operands) {
    const bool packed = ids_[operands[0]].packed;
    size_t size = 0, alignment = 1;
    for (size_t i = 1; i < operands.count; ++i) {
      const Definition& member = ids_[operands[i]];
      const size_t memberAlignment = packed ? 1 : member.alignment;
      size = roundUp(size, memberAlignment) + member.size;
      alignment = std::max(alignment, memberAlignment);
    }
    defineValue(operands[0], roundUp(size, alignment), alignment);
  }

  void definePointer(uint32_t opcode, Operands operands) {
    defineValue(operands[0], sizeof(void*), alignof(void*));
    Parameter& parameter = ids_[operands[0]].asParameter;
    if (operands[1] == kStorageFunction && opcode == OpTypePointer)
      parameter = ids_[operands[2]].asParameter; // how a struct is passed by value
    else if (operands[1] == kStorageWorkgroup)
      parameter.kind = Parameter::Kind::local;
    else
      parameter.kind = Parameter::Kind::pointer;
  }

  std::map<uint32_t, Definition> ids_;
  std::vector<std::pair<uint32_t, std::string>> entries_;
  EntryPoint* function_ = nullptr;
  Interface interface_;
};

std::vector<uint32_t> wordsOf(const std::string& binary) {
  std::vector<uint32_t> words(binary.size() / sizeof(uint32_t));
  if (words.size() <= kHeaderWords || std::memcmp(binary.data(), &kMagic, sizeof kMagic) != 0)
    malformed("is not SPIR-V");
  if (binary.size() % sizeof(uint32_t) != 0)
    malformed("is cut short");
  std::memcpy(words.data(), binary.data(), binary.size());
  return words;
}

// Calls visit(first word, opcode, operands) for each instruction of the first module, and returns
// where that module ends. No instruction starts with the magic number.
template <class Visit> size_t walk(std::vector<uint32_t>& words, Visit visit) {
  size_t at = kHeaderWords;
  for (size_t length; at < words.size() && words[at] != kMagic; at += length) {
    length = words[at] >> 16;
    if (length == 0 || length > words.size() - at)
      malformed("is cut short");
    visit(&words[at], words[at] & 0xffff, Operands{words.data() + at + 1, length - 1});
  }
  return at;
}

// A number narrower than a word is padded with zeros; kernels have no signed types.
void setLiteral(uint32_t* instruction, size_t operandCount, const void* value, size_t size) {
  if (size == 0 || 2 + (size + 3) / 4 != operandCount)
    malformed("has a specialization constant that doesn't fit its type");
  instruction[3] = 0;
  std::memcpy(instruction + 3, value, size);
}

} // namespace

Interface readInterface(const std::string& binary) {
  std::vector<uint32_t> words = wordsOf(binary);
  Reader reader;
  walk(words,
       [&](uint32_t*, uint32_t opcode, Operands operands) { reader.read(opcode, operands); });
  return reader.finish();
}

std::string specialize(const std::string& binary,
                       const std::map<uint32_t, const void*>& constants) {
  std::vector<uint32_t> words = wordsOf(binary);
  std::map<uint32_t, const char*> values; // by result id; a constant that isn't here is ignored
  std::map<uint32_t, uint32_t> sizes;     // by type
  walk(words, [&](uint32_t* instruction, uint32_t opcode, Operands operands) {
    if (opcode == OpDecorate && operands[1] == kDecorationSpecId) {
      if (const auto given = constants.find(operands[2]); given != constants.end())
        values[operands[0]] = static_cast<const char*>(given->second);
    } else if (opcode == OpTypeInt || opcode == OpTypeFloat) {
      sizes[operands[0]] = operands[1] / 8;
    } else if (opcode == OpSpecConstant && values[operands[1]]) {
      setLiteral(instruction, operands.count, values[operands[1]], sizes[operands[0]]);
    } else if ((opcode == OpSpecConstantTrue || opcode == OpSpecConstantFalse) &&
               values[operands[1]]) {
      *instruction += (*values[operands[1]] ? OpSpecConstantTrue : OpSpecConstantFalse) - opcode;
    }
  });
  return {reinterpret_cast<const char*>(words.data()), binary.size()};
}

Module::Module(const std::string& binary) {
  std::vector<uint32_t> words = wordsOf(binary);
  header.assign(words.begin(), words.begin() + kHeaderWords);
  walk(words, [&](uint32_t*, uint32_t opcode, Operands operands) {
    instructions.push_back({opcode, {operands.words, operands.words + operands.count}});
  });
}

std::string Module::binary() const {
  std::vector<uint32_t> words = header;
  for (const auto& [opcode, operands] : instructions) {
    words.push_back((operands.size() + 1) << 16 | opcode);
    words.insert(words.end(), operands.begin(), operands.end());
  }
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)};
}

std::vector<std::string> split(const std::string& binary) {
  std::vector<std::string> modules;
  for (std::string rest = binary; !rest.empty(); rest.erase(0, modules.back().size())) {
    std::vector<uint32_t> words = wordsOf(rest);
    const size_t end = walk(words, [](uint32_t*, uint32_t, Operands) {});
    modules.push_back(rest.substr(0, end * sizeof(uint32_t)));
  }
  return modules;
}

} // namespace spirv
