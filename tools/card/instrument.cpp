#include "instrument.hpp"

#include "mmu.hpp"
#include "report.hpp"

#include <algorithm>
#include <cstring>
#include <set>

namespace card {
namespace {

using spirv::Instruction;

enum Op : uint32_t {
  OpExtInstImport = 11,
  OpExtInst = 12,
  OpCapability = 17,
  OpTypeVoid = 19,
  OpTypeInt = 21,
  OpTypeFloat = 22,
  OpTypeVector = 23,
  OpTypePointer = 32,
  OpTypeFunction = 33,
  OpTypeForwardPointer = 39,
  OpConstant = 43,
  OpSpecConstantOp = 52,
  OpFunction = 54,
  OpFunctionParameter = 55,
  OpFunctionEnd = 56,
  OpFunctionCall = 57,
  OpVariable = 59,
  OpLoad = 61,
  OpStore = 62,
  OpCopyMemory = 63,
  OpCopyMemorySized = 64,
  OpAccessChain = 65,
  OpInBoundsAccessChain = 66,
  OpPtrAccessChain = 67,
  OpInBoundsPtrAccessChain = 70,
  OpDecorate = 71,
  OpConvertPtrToU = 117,
  OpConvertUToPtr = 120,
  OpPtrCastToGeneric = 121,
  OpGenericCastToPtr = 122,
  OpBitcast = 124,
  OpAtomicLoad = 227,
  OpAtomicStore = 228,
  OpAtomicExchange = 229,
  OpAtomicXor = 242,
  OpGroupAsyncCopy = 259,
  OpAtomicFlagTestAndSet = 318,
  OpAtomicFlagClear = 319,
  OpSubgroupBlockReadINTEL = 5575,
  OpSubgroupBlockWriteINTEL = 5576,
  OpAtomicFMinEXT = 5614,
  OpAtomicFMaxEXT = 5615,
  OpAtomicFAddEXT = 6035,
};

enum Storage : uint32_t {
  kUniformConstant = 0,
  kCrossWorkgroup = 5,
  kGeneric = 8,
  kDeviceOnly = 5936,
  kHostOnly = 5937
};

// Of the OpenCL.std instructions.
enum Extended : uint32_t {
  kVloadn = 171,
  kVstoren = 172,
  kVloadHalf = 173,
  kVloadHalfn = 174,
  kVloadaHalfn = 179,
  kLastVstore = 181,
  kPrintf = 184,
  kPrefetch = 185
};

constexpr uint32_t kCapabilityLinkage = 5, kCapabilityInt64 = 11;
constexpr uint32_t kLinkageAttributes = 41, kImport = 1;

std::vector<uint32_t> literalOf(const char* text) {
  std::vector<uint32_t> words(std::strlen(text) / 4 + 1);
  std::memcpy(words.data(), text, std::strlen(text));
  return words;
}

class Instrumenter {
public:
  explicit Instrumenter(const std::string& binary) : module_(binary) {}

  std::string run() {
    std::vector<Instruction>& head = module_.instructions;
    const auto functions = std::find_if(head.begin(), head.end(), [](const Instruction& each) {
      return each.opcode == OpFunction;
    });
    std::vector<Instruction> bodies(functions, head.end());
    head.erase(functions, head.end());
    for (const Instruction& instruction : head)
      learnDeclaration(instruction);
    if (!ulong_)
      head.push_back({OpTypeInt, {ulong_ = module_.newId(), 64, 0}});
    translate_ = module_.newId();
    for (Instruction& instruction : bodies) {
      rewrite(instruction);
      learnValue(instruction);
      rewritten_.push_back(std::move(instruction));
    }
    declareTranslate();
    head.insert(head.end(), rewritten_.begin(), rewritten_.end());
    return module_.binary();
  }

private:
  struct Pointer {
    uint32_t storage, pointee;
  };

  void learnDeclaration(const Instruction& instruction) {
    const std::vector<uint32_t>& operands = instruction.operands;
    switch (instruction.opcode) {
    case OpExtInstImport:
      if (std::vector<uint32_t>(operands.begin() + 1, operands.end()) == literalOf("OpenCL.std"))
        openclStd_ = operands[0];
      return;
    case OpDecorate:
      if (operands.at(1) == kLinkageAttributes && operands.back() == kImport)
        imports_.insert(operands[0]);
      return;
    case OpTypeInt:
      if (operands.at(1) == 64)
        ulong_ = operands[0];
      [[fallthrough]];
    case OpTypeFloat:
      sizes_[operands[0]] = operands.at(1) / 8;
      return;
    case OpTypeVector:
      sizes_[operands[0]] = sizes_[operands[1]] * operands.at(2);
      return;
    case OpTypePointer:
      pointers_[operands[0]] = {operands[1], operands.at(2)};
      sizes_[operands[0]] = sizeof(uint64_t);
      return;
    case OpVariable:
      hasGlobals_ |= operands.at(2) == kCrossWorkgroup && !imports_.count(operands[1]);
      [[fallthrough]];
    case OpConstant:
    case OpSpecConstantOp:
      return learnValue(instruction);
    }
  }

  // Among values, an instruction that starts with a type defines one of that type.
  void learnValue(const Instruction& instruction) {
    const auto& [opcode, operands] = instruction;
    if (operands.size() < 2 || !sizes_.count(operands[0]))
      return;
    types_[operands[1]] = operands[0];
    const bool derives = opcode == OpAccessChain || opcode == OpInBoundsAccessChain ||
                         opcode == OpPtrAccessChain || opcode == OpInBoundsPtrAccessChain ||
                         opcode == OpPtrCastToGeneric || opcode == OpGenericCastToPtr ||
                         opcode == OpBitcast;
    if (opcode == OpVariable || opcode == OpSpecConstantOp ||
        (derives && own_.count(operands.at(2))))
      own_.insert(operands[1]);
  }

  void rewrite(Instruction& instruction) {
    auto& [opcode, operands] = instruction;
    switch (opcode) {
    case OpLoad:
    case OpAtomicLoad:
    case OpSubgroupBlockReadINTEL:
      return translate(operands.at(2), false);
    case OpStore:
    case OpAtomicStore:
    case OpAtomicFlagClear:
    case OpSubgroupBlockWriteINTEL:
      return translate(operands.at(0), true);
    case OpAtomicExchange ... OpAtomicXor:
    case OpAtomicFlagTestAndSet:
    case OpAtomicFMinEXT:
    case OpAtomicFMaxEXT:
    case OpAtomicFAddEXT:
      return translate(operands.at(2), true);
    case OpCopyMemory:
    case OpCopyMemorySized: {
      const bool sized = opcode == OpCopyMemorySized && types_[operands.at(2)] == ulong_;
      translate(operands.at(0), true, sized ? operands[2] : 0);
      return translate(operands.at(1), false, sized ? operands[2] : 0);
    }
    case OpGroupAsyncCopy:
      translate(operands.at(3), true);
      return translate(operands.at(4), false);
    case OpFunctionCall:
      for (size_t i = 3; i < operands.size() && imports_.count(operands[2]); ++i)
        translate(operands[i], false);
      return;
    case OpExtInst:
      if (operands.at(2) == openclStd_)
        rewriteExtended(operands);
    }
  }

  // The operands are a type, a result, the set, the instruction's number, and then its own.
  void rewriteExtended(std::vector<uint32_t>& operands) {
    const uint32_t number = operands.at(3);
    if (number == kVloadn && types_[operands.at(4)] == ulong_)
      translate(operands.at(5), false, constant(sizes_[operands[0]]), operands[4]);
    else if (number == kVstoren && types_[operands.at(5)] == ulong_)
      translate(operands.at(6), true, constant(sizes_[types_[operands[4]]]), operands[5]);
    else if (number == kVloadn || number == kVloadHalf || number == kVloadHalfn ||
             number == kVloadaHalfn)
      translate(operands.at(5), false);
    else if (number >= kVstoren && number <= kLastVstore)
      translate(operands.at(6), true);
    else if (number != kPrintf && number != kPrefetch && operands.size() > 4)
      translate(operands.back(), true); // as in sincos and frexp, if it is a pointer
  }

  // Replaces the operand, if it is a pointer that may hold a GPU address. `size` and `index` are
  // ids.
  void translate(uint32_t& operand, bool writes, uint32_t size = 0, uint32_t index = 0) {
    const uint32_t type = types_[operand];
    const auto pointer = pointers_.find(type);
    if (pointer == pointers_.end() || own_.count(operand))
      return;
    const auto [storage, pointee] = pointer->second;
    const bool global =
        storage == kCrossWorkgroup || storage == kDeviceOnly || storage == kHostOnly;
    if (!global && storage != kGeneric && storage != kUniformConstant)
      return;
    uint32_t mode = writes ? mmu::kWrites : 0u;
    if (!global || hasGlobals_)
      mode |= mmu::kMayBeOwn;
    if (!size)
      size = constant(sizes_.count(pointee) ? sizes_[pointee] : 1);
    const uint32_t address = module_.newId(), translated = module_.newId(),
                   result = module_.newId();
    rewritten_.push_back({OpConvertPtrToU, {ulong_, address, operand}});
    rewritten_.push_back({OpFunctionCall,
                          {ulong_, translated, translate_, address, index ? index : constant(0),
                           size, constant(mode)}});
    rewritten_.push_back({OpConvertUToPtr, {type, result, translated}});
    operand = result;
  }

  uint32_t constant(uint32_t value) {
    uint32_t& id = constants_[value];
    if (!id)
      module_.instructions.push_back({OpConstant, {ulong_, id = module_.newId(), value, 0}});
    return id;
  }

  void declareTranslate() {
    std::vector<Instruction>& head = module_.instructions;
    const uint32_t type = module_.newId();
    head.push_back({OpTypeFunction, {type, ulong_, ulong_, ulong_, ulong_, ulong_}});
    head.push_back({OpFunction, {ulong_, translate_, 0, type}});
    for (int parameter = 0; parameter < 4; ++parameter)
      head.push_back({OpFunctionParameter, {ulong_, module_.newId()}});
    head.push_back({OpFunctionEnd, {}});

    Instruction linkage = {OpDecorate, literalOf(mmu::kTranslate)};
    linkage.operands.insert(linkage.operands.begin(), {translate_, kLinkageAttributes});
    linkage.operands.push_back(kImport);
    head.insert(std::find_if(head.begin(), head.end(),
                             [](const Instruction& each) {
                               return each.opcode >= OpTypeVoid &&
                                      each.opcode <= OpTypeForwardPointer;
                             }),
                linkage);
    head.insert(head.begin(),
                {{OpCapability, {kCapabilityLinkage}}, {OpCapability, {kCapabilityInt64}}});
  }

  spirv::Module module_;
  std::vector<Instruction> rewritten_;
  uint32_t ulong_ = 0, openclStd_ = 0, translate_ = 0;
  bool hasGlobals_ = false;
  std::map<uint32_t, uint32_t> sizes_;     // of the scalar, vector and pointer types
  std::map<uint32_t, Pointer> pointers_;   // by type
  std::map<uint32_t, uint32_t> types_;     // by value
  std::map<uint32_t, uint32_t> constants_; // ids, by value
  std::set<uint32_t> own_;                 // pointers into the module's or a function's variables
  std::set<uint32_t> imports_;
};

} // namespace

std::string instrument(const std::string& binary) {
  try {
    return Instrumenter(binary).run();
  } catch (const std::out_of_range&) {
    unknown("a SPIR-V instruction with so few operands");
  }
}

} // namespace card
