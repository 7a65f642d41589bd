// A command streamer: it reads the commands in a batch buffer, and carries each out before the
// next.
#pragma once

#include "address_space.hpp"

#include <atomic>
#include <deque>
#include <functional>

namespace card {

// One command's words.
class Command {
public:
  explicit Command(std::vector<uint32_t> words) : words_(std::move(words)) {}

  size_t size() const { return words_.size(); }
  uint32_t operator[](size_t word) const; // stops if the command is shorter

  uint32_t bits(size_t word, unsigned first, unsigned last) const {
    return (*this)[word] >> first & ~uint32_t{0} >> (31 - (last - first));
  }
  bool bit(size_t word, unsigned number) const { return bits(word, number, number); }
  uint64_t qword(size_t word) const { return (*this)[word] | uint64_t{(*this)[word + 1]} << 32; }
  // Without the flags that share its low bits.
  uint64_t address(size_t word, uint64_t alignment = 4) const { return qword(word) & -alignment; }

  std::string bytes(size_t word, size_t count) const;

private:
  std::vector<uint32_t> words_;
};

// Offsets within an engine's registers.
enum Register : uint32_t {
  kGlobalTimestamp = 0x2358,
  kContextTimestamp = 0x23a8,
  kPredicateResult2 = 0x23bc,
  kPredicateResult = 0x2418,
  kQueueTimestamp = 0x24c0,
  kGroupCountX = 0x2500,
  kGeneralRegisters = 0x2600,
};

// The addresses from which the offsets in a walker and its payload count.
struct StateBases {
  uint64_t general = 0, surface = 0, dynamic = 0, instruction = 0, bindless = 0, bindingTables = 0;
};

class Streamer {
public:
  Streamer(std::shared_ptr<AddressSpace> space, const std::atomic<bool>& closed)
      : space_(std::move(space)), closed_(closed) {}

  // Until the batch ends. After a Stop it can go on, with the next command.
  void run();

  void jump(uint64_t address) { next_ = address; }
  void call(uint64_t address);
  void endBatch();

  // Stops if the queue is closed first.
  void waitUntil(const std::function<bool()>& done) const;

  uint32_t readRegister(uint32_t offset);
  void writeRegister(uint32_t offset, uint32_t value);
  uint64_t general(uint32_t number);
  void setGeneral(uint32_t number, uint64_t value);

  const AddressSpace& space() const { return *space_; }

  bool prefetching = true; // by MI_ARB_CHECK
  bool skipping = false;   // by MI_SET_PREDICATE
  StateBases bases;

private:
  void fetchAhead();

  const std::shared_ptr<AddressSpace> space_;
  const std::atomic<bool>& closed_;
  std::deque<Command> fetched_;
  std::optional<uint64_t> next_, return_; // `next_` is past what is fetched
  std::map<uint32_t, uint32_t> registers_;
};

} // namespace card
