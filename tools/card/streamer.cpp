#include "streamer.hpp"

#include "clock.hpp"
#include "commands.hpp"
#include "doorbell.hpp"
#include "report.hpp"

#include <utility>

namespace card {
namespace {

constexpr size_t kPrefetchedCommands = 64;

// The driver may name a register by its place in the copy or the compute engine's block.
uint32_t withinEngine(uint32_t offset) {
  const uint32_t block = offset & ~0xfff;
  return block == 0x22000 || block == 0x1a000 ? 0x2000 | (offset & 0xfff) : offset;
}

} // namespace

uint32_t Command::operator[](size_t word) const {
  if (word >= size())
    unknown("the command " + hex(words_[0]) + " with only " + std::to_string(size()) + " words");
  return words_[word];
}

std::string Command::bytes(size_t word, size_t count) const {
  (*this)[word + (count - 1) / sizeof(uint32_t)];
  return {reinterpret_cast<const char*>(&words_[word]), count};
}

// The driver counts on this: it reuses a command buffer as soon as the buffer's last signal is
// written, though the jump out of the buffer comes after that.
void Streamer::fetchAhead() {
  while (fetched_.empty() || (prefetching && fetched_.size() < kPrefetchedCommands &&
                              !endsPrefetch(fetched_.back()) && space_->find(*next_))) {
    std::vector<uint32_t> words(commandLength(space_->load<uint32_t>(*next_)));
    space_->read(*next_, words.data(), words.size() * sizeof(uint32_t));
    *next_ += words.size() * sizeof(uint32_t);
    fetched_.emplace_back(std::move(words));
  }
}

void Streamer::run() {
  while (next_ && !closed_) {
    fetchAhead();
    const Command command = std::move(fetched_.front());
    fetched_.pop_front();
    execute(*this, command);
  }
}

void Streamer::call(uint64_t address) {
  if (!return_) // there are two levels, and a call from the second is a jump
    return_ = next_;
  next_ = address;
}

void Streamer::endBatch() {
  next_ = std::exchange(return_, std::nullopt);
}

void Streamer::waitUntil(const std::function<bool()>& done) const {
  doorbell::waitUntil([&] { return closed_ || done(); });
  if (closed_)
    throw Stop{Stop::Kind::reset, {}};
}

uint32_t Streamer::readRegister(uint32_t offset) {
  offset = withinEngine(offset);
  for (const uint32_t counter : {kGlobalTimestamp, kContextTimestamp, kQueueTimestamp})
    if (offset == counter || offset == counter + 4)
      return ticks() >> 8 * (offset - counter);
  return registers_[offset];
}

void Streamer::writeRegister(uint32_t offset, uint32_t value) {
  registers_[withinEngine(offset)] = value;
}

uint64_t Streamer::general(uint32_t number) {
  const uint32_t offset = kGeneralRegisters + 8 * number;
  return registers_[offset] | uint64_t{registers_[offset + 4]} << 32;
}

void Streamer::setGeneral(uint32_t number, uint64_t value) {
  registers_[kGeneralRegisters + 8 * number] = value;
  registers_[kGeneralRegisters + 8 * number + 4] = value >> 32;
}

} // namespace card
