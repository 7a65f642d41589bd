// MI_MATH, with which the driver computes on the streamer: for conditions, and for its scheduler.
#include "commands.hpp"
#include "report.hpp"

namespace card {
namespace {

class Alu {
public:
  explicit Alu(Streamer& streamer) : streamer_(streamer) {}

  void step(uint32_t opcode, uint32_t first, uint32_t second) {
    switch (opcode) {
    case 0x000: // NOOP
    case 0x001: // FENCE_RD
    case 0x002: // FENCE_WR
      return;
    case 0x080: // LOAD
    case 0x180: // STORE
      return set(first, get(second));
    case 0x480: // LOADINV
    case 0x580: // STOREINV
      return set(first, ~get(second));
    case 0x081: // LOAD0
      return set(first, 0);
    case 0x082: // LOADIND
      return set(first, streamer_.space().load<uint64_t>(get(second)));
    case 0x181: // STOREIND
      return streamer_.space().store(get(first), get(second));
    case 0x100:
      return result(a_ + b_, a_ + b_ < a_);
    case 0x101:
      return result(a_ - b_, a_ < b_);
    case 0x102:
      return result(a_ & b_);
    case 0x103:
      return result(a_ | b_);
    case 0x104:
      return result(a_ ^ b_);
    case 0x105:
      return result(a_ << b_ % 64);
    case 0x106:
      return result(a_ >> b_ % 64);
    }
    unknown("MI_MATH's operation " + hex(opcode));
  }

private:
  enum Operand { kLastGeneral = 0x0f, kA = 0x20, kB, kAccumulator = 0x31, kZero, kCarry };

  void result(uint64_t value, bool carry = false) {
    accumulator_ = value;
    carry_ = carry;
  }

  uint64_t get(uint32_t operand) const {
    if (operand <= kLastGeneral)
      return streamer_.general(operand);
    if (operand == kAccumulator)
      return accumulator_;
    if (operand != kZero && operand != kCarry)
      unknown("MI_MATH's source " + hex(operand));
    return (operand == kZero ? accumulator_ == 0 : carry_) ? ~uint64_t{0} : 0;
  }

  void set(uint32_t operand, uint64_t value) {
    if (operand <= kLastGeneral)
      return streamer_.setGeneral(operand, value);
    if (operand != kA && operand != kB)
      unknown("MI_MATH's destination " + hex(operand));
    (operand == kA ? a_ : b_) = value;
  }

  Streamer& streamer_;
  uint64_t a_ = 0, b_ = 0, accumulator_ = 0;
  bool carry_ = false;
};

} // namespace

void math(Streamer& streamer, const Command& command) {
  Alu alu(streamer);
  for (size_t word = 1; word < command.size(); ++word)
    alu.step(command.bits(word, 20, 31), command.bits(word, 10, 19), command.bits(word, 0, 9));
}

} // namespace card
