#include "address_space.hpp"

#include "report.hpp"

#include <algorithm>
#include <cstring>

namespace card {
namespace {

// Calls visit(memory, offset, length) for each piece of the range that lies in one mapping.
template <class Visit>
void eachPiece(const AddressSpace& space, uint64_t address, uint64_t size, bool write,
               Visit visit) {
  for (uint64_t done = 0, length; done < size; done += length) {
    const Mapping piece = space.require(address + done, write);
    length = std::min(piece.size, size - done);
    visit(piece.memory, done, length);
  }
}

} // namespace

void AddressSpace::cut(uint64_t address, uint64_t size) {
  const uint64_t end = address + size;
  for (auto next = mappings_.upper_bound(address);
       next != mappings_.end() && next->second.address < end;) {
    Mapping old = next->second;
    next = mappings_.erase(next);
    if (old.address + old.size > end)
      mappings_.emplace(old.address + old.size, old.from(end));
    if (old.address < address) {
      old.size = address - old.address;
      mappings_.emplace(address, old);
    }
  }
}

void AddressSpace::map(const Mapping& mapping) {
  const std::lock_guard<std::mutex> held(mutex_);
  cut(mapping.address, mapping.size);
  mappings_.emplace(mapping.address + mapping.size, mapping);
}

void AddressSpace::unmap(uint64_t address, uint64_t size) {
  const std::lock_guard<std::mutex> held(mutex_);
  cut(address, size);
}

std::vector<Mapping> AddressSpace::mappings() const {
  const std::lock_guard<std::mutex> held(mutex_);
  std::vector<Mapping> all;
  for (const auto& [end, mapping] : mappings_)
    all.push_back(mapping);
  return all;
}

std::optional<Mapping> AddressSpace::find(uint64_t address) const {
  address &= kAddressMask;
  const std::lock_guard<std::mutex> held(mutex_);
  const auto next = mappings_.upper_bound(address);
  if (next == mappings_.end() || next->second.address > address)
    return {};
  return next->second.from(address);
}

Mapping AddressSpace::require(uint64_t address, bool write) const {
  const std::optional<Mapping> found = find(address);
  if (!found || (write && !found->writable))
    pageFault(address, write, "a command");
  return *found;
}

void AddressSpace::read(uint64_t address, void* into, uint64_t size) const {
  eachPiece(*this, address, size, false, [&](char* memory, uint64_t offset, uint64_t length) {
    std::memcpy(static_cast<char*>(into) + offset, memory, length);
  });
}

void AddressSpace::write(uint64_t address, const void* from, uint64_t size) const {
  eachPiece(*this, address, size, true, [&](char* memory, uint64_t offset, uint64_t length) {
    std::memmove(memory, static_cast<const char*>(from) + offset, length);
  });
}

void AddressSpace::copy(uint64_t to, uint64_t from, uint64_t size) const {
  eachPiece(*this, from, size, false, [&](char* memory, uint64_t offset, uint64_t length) {
    write(to + offset, memory, length);
  });
}

void AddressSpace::fill(uint64_t address, uint64_t size, const std::string& pattern) const {
  std::string block = pattern;
  while (block.size() < std::min<uint64_t>(size, 1 << 16))
    block += block;
  for (uint64_t done = 0; done < size; done += block.size())
    write(address + done, block.data(), std::min<uint64_t>(block.size(), size - done));
}

} // namespace card
