#include "commands.hpp"

#include "clock.hpp"
#include "doorbell.hpp"
#include "report.hpp"

namespace card {
namespace {

// A header's top three bits.
enum Client : uint32_t { kMi = 0, kBlitter = 2, kPipeline = 3, kExecution = 5 };

constexpr uint32_t mi(uint32_t opcode) {
  return opcode << 23;
}

constexpr uint32_t blitter(uint32_t opcode) {
  return kBlitter << 29 | opcode << 22;
}

constexpr uint32_t pipeline(uint32_t subtype, uint32_t opcode, uint32_t subopcode) {
  return kPipeline << 29 | subtype << 27 | opcode << 24 | subopcode << 16;
}

// The bits of a header that say which command it is.
uint32_t opcodeOf(uint32_t header) {
  const uint32_t client = header >> 29;
  return header & ~uint32_t{0} << (client == kMi          ? 23
                                   : client == kBlitter   ? 22
                                   : client == kExecution ? 26
                                                          : 16);
}

uint32_t registerIn(const Command& command, size_t word) {
  return command.bits(word, 2, 22) << 2;
}

// Caches, preemption and the state of the execution units have no counterpart here.
void noEffect(Streamer&, const Command&) {}

bool stopsPrefetcher(const Command& check) {
  return check.bit(0, 8) && check.bit(0, 0);
}

void arbitrationCheck(Streamer& streamer, const Command& command) {
  if (command.bit(0, 8))
    streamer.prefetching = !stopsPrefetcher(command);
}

void batchBufferStart(Streamer& streamer, const Command& command) {
  const uint64_t target = command.bit(0, 18) ? streamer.general(0) : command.address(1);
  if (command.bit(0, 22))
    streamer.call(target);
  else
    streamer.jump(target);
}

void batchBufferEnd(Streamer& streamer, const Command&) {
  streamer.endBatch();
}

void setPredicate(Streamer& streamer, const Command& command) {
  const uint32_t mode = command.bits(0, 0, 5);
  if (mode > 4)
    unknown("MI_SET_PREDICATE's mode " + hex(mode));
  const bool result = streamer.readRegister(mode <= 2 ? kPredicateResult2 : kPredicateResult) & 1;
  streamer.skipping = mode != 0 && result == (mode % 2 == 0);
}

void semaphoreWait(Streamer& streamer, const Command& command) {
  const uint32_t comparison = command.bits(0, 12, 14);
  if (comparison > 5 || command.bit(0, 16))
    unknown("MI_SEMAPHORE_WAIT in the form " + hex(command[0]));
  const bool wide = command.bit(0, 17); // then the value is in a register, and has 64 bits
  const uint64_t address = command.address(2), wanted = wide ? streamer.general(0) : command[1];
  bool mapped = true;
  streamer.waitUntil([&] {
    const std::optional<Mapping> place = streamer.space().find(address);
    if (!place)
      return mapped = false, true;
    const uint64_t seen =
        wide ? __atomic_load_n(reinterpret_cast<uint64_t*>(place->memory), __ATOMIC_ACQUIRE)
             : __atomic_load_n(reinterpret_cast<uint32_t*>(place->memory), __ATOMIC_ACQUIRE);
    const bool byComparison[] = {seen > wanted,  seen >= wanted, seen < wanted,
                                 seen <= wanted, seen == wanted, seen != wanted};
    return byComparison[comparison];
  });
  if (!mapped)
    pageFault(address, false, "a semaphore wait");
}

void storeDataImmediate(Streamer& streamer, const Command& command) {
  if (command.bit(0, 21))
    streamer.space().store(command.address(1), command.qword(3));
  else
    streamer.space().store(command.address(1), command[3]);
  doorbell::ring();
}

template <class T> T atomically(T* place, uint32_t operation, T first, T second) {
  switch (operation) {
  case 0x4:
    return __atomic_exchange_n(place, first, __ATOMIC_SEQ_CST);
  case 0x5:
    return __atomic_fetch_add(place, 1, __ATOMIC_SEQ_CST);
  case 0x6:
    return __atomic_fetch_sub(place, 1, __ATOMIC_SEQ_CST);
  case 0x7:
    return __atomic_fetch_add(place, first, __ATOMIC_SEQ_CST);
  case 0xe:
    __atomic_compare_exchange_n(place, &first, second, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    return first;
  }
  unknown("MI_ATOMIC's operation " + hex(operation));
}

void atomic(Streamer& streamer, const Command& command) {
  const auto operand = [&](uint32_t number) { // inline, the two operands' words alternate
    return command.bit(0, 18) ? command[3 + number] | uint64_t{command[5 + number]} << 32
                              : streamer.general(2 * number);
  };
  const Mapping place = streamer.space().require(command.address(1), true);
  const uint32_t operation = command.bits(0, 8, 15);
  const uint64_t old = operation & 0x20
                           ? atomically(reinterpret_cast<uint64_t*>(place.memory),
                                        operation & ~0x20, operand(0), operand(1))
                           : atomically<uint32_t>(reinterpret_cast<uint32_t*>(place.memory),
                                                  operation, operand(0), operand(1));
  if (command.bit(0, 16))
    streamer.setGeneral(4, old);
  doorbell::ring();
}

void postSync(Streamer& streamer, uint32_t operation, uint64_t address, uint64_t value) {
  if (operation == 0)
    return;
  if (operation == 2)
    unknown("post-sync operation 2");
  streamer.space().store(address, operation == 1 ? value : ticks());
  doorbell::ring();
}

void flushDw(Streamer& streamer, const Command& command) {
  postSync(streamer, command.bits(0, 14, 15), command.address(1, 8), command.qword(3));
}

void pipeControl(Streamer& streamer, const Command& command) {
  postSync(streamer, command.bits(1, 14, 15), command.address(2), command.qword(4));
}

void loadRegisterImmediate(Streamer& streamer, const Command& command) {
  for (size_t word = 1; word < command.size(); word += 2)
    streamer.writeRegister(registerIn(command, word), command[word + 1]);
}

void loadRegisterMemory(Streamer& streamer, const Command& command) {
  streamer.writeRegister(registerIn(command, 1),
                         streamer.space().load<uint32_t>(command.address(2)));
}

void loadRegisterRegister(Streamer& streamer, const Command& command) {
  streamer.writeRegister(registerIn(command, 2), streamer.readRegister(registerIn(command, 1)));
}

void storeRegisterMemory(Streamer& streamer, const Command& command) {
  streamer.space().store(command.address(2), streamer.readRegister(registerIn(command, 1)));
  doorbell::ring();
}

void copyMemoryMemory(Streamer& streamer, const Command& command) {
  streamer.space().store(command.address(1), streamer.space().load<uint32_t>(command.address(3)));
  doorbell::ring();
}

void stateBaseAddress(Streamer& streamer, const Command& command) {
  const auto update = [&](uint64_t& base, size_t word) {
    if (command.bit(word, 0))
      base = command.address(word, 4096);
  };
  update(streamer.bases.general, 1);
  update(streamer.bases.surface, 4);
  update(streamer.bases.dynamic, 6);
  update(streamer.bases.instruction, 10);
  update(streamer.bases.bindless, 16);
}

void bindingTablePoolAlloc(Streamer& streamer, const Command& command) {
  streamer.bases.bindingTables = command.address(1, 4096);
}

using Execute = void (*)(Streamer&, const Command&);

constexpr struct {
  uint32_t opcode;
  Execute action;
} kCommands[] = {
    {mi(0x00), noEffect}, // MI_NOOP
    {mi(0x01), setPredicate},
    {mi(0x02), noEffect}, // MI_USER_INTERRUPT
    {mi(0x05), arbitrationCheck},
    {mi(0x08), noEffect}, // MI_ARB_ON_OFF
    {mi(0x09), noEffect}, // MI_MEM_FENCE
    {mi(0x0a), batchBufferEnd},
    {mi(0x1a), math},
    {mi(0x1c), semaphoreWait},
    {mi(0x20), storeDataImmediate},
    {mi(0x22), loadRegisterImmediate},
    {mi(0x24), storeRegisterMemory},
    {mi(0x26), flushDw},
    {mi(0x29), loadRegisterMemory},
    {mi(0x2a), loadRegisterRegister},
    {mi(0x2e), copyMemoryMemory},
    {mi(0x2f), atomic},
    {mi(0x31), batchBufferStart},
    {blitter(0x41), blockCopyBlit},
    {blitter(0x44), fastColorBlit},
    {blitter(0x5a), memCopy},
    {blitter(0x5b), memSet},
    {pipeline(0, 0, 0x03), noEffect}, // STATE_PREFETCH
    {pipeline(0, 1, 0x01), stateBaseAddress},
    {pipeline(0, 1, 0x02), noEffect}, // STATE_SIP
    {pipeline(0, 1, 0x05), noEffect}, // STATE_COMPUTE_MODE
    {pipeline(0, 1, 0x06), noEffect}, // 3DSTATE_BTD
    {pipeline(0, 1, 0x09), noEffect}, // STATE_SYSTEM_MEM_FENCE_ADDRESS
    {pipeline(0, 1, 0x0b), noEffect}, // STATE_CONTEXT_DATA_BASE_ADDRESS
    {pipeline(1, 1, 0x04), noEffect}, // PIPELINE_SELECT
    {pipeline(2, 2, 0x00), noEffect}, // CFE_STATE
    {pipeline(2, 2, 0x08), computeWalker},
    {pipeline(3, 1, 0x19), bindingTablePoolAlloc},
    {pipeline(3, 2, 0x00), pipeControl},
    {kExecution << 29 | 3 << 26, noEffect}, // RESOURCE_BARRIER
};

Execute actionOf(const Command& command) {
  for (const auto& known : kCommands)
    if (known.opcode == opcodeOf(command[0]))
      return known.action;
  return nullptr;
}

} // namespace

uint32_t commandLength(uint32_t header) {
  const uint32_t opcode = opcodeOf(header);
  if (opcode < mi(0x10) || opcode >> 27 == pipeline(1, 0, 0) >> 27)
    return 1;
  return (header & (opcode == mi(0x26) ? 0x3f : 0xff)) + 2;
}

bool endsPrefetch(const Command& command) {
  const Execute action = actionOf(command);
  return action == batchBufferStart || action == batchBufferEnd || action == semaphoreWait ||
         (action == arbitrationCheck && stopsPrefetcher(command));
}

void execute(Streamer& streamer, const Command& command) {
  const Execute action = actionOf(command);
  if (!action)
    unknown("the command " + hex(command[0]));
  if (!streamer.skipping || action == setPredicate)
    action(streamer, command);
}

} // namespace card
