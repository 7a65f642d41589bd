// A VM: what each GPU address leads to.
#pragma once

#include "buffer_object.hpp"

#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace card {

// The driver writes an address with its top bit repeated, or without.
constexpr uint64_t kAddressBits = 48, kAddressMask = (uint64_t{1} << kAddressBits) - 1;

struct Mapping {
  uint64_t address, size;
  char* memory;
  bool writable;
  std::shared_ptr<BufferObject> object; // null for the process's own memory

  // The part from this address on.
  Mapping from(uint64_t start) const {
    return {start, address + size - start, memory + (start - address), writable, object};
  }
};

class AddressSpace {
public:
  void map(const Mapping& mapping);
  void unmap(uint64_t address, uint64_t size);

  // In the order of their addresses. A copy keeps its object's memory alive.
  std::vector<Mapping> mappings() const;

  // What is mapped from the address on, up to the end of its mapping.
  std::optional<Mapping> find(uint64_t address) const;

  // All that follow end in a page fault where the address isn't mapped.
  Mapping require(uint64_t address, bool write) const;
  void read(uint64_t address, void* into, uint64_t size) const;
  void write(uint64_t address, const void* from, uint64_t size) const;
  void copy(uint64_t to, uint64_t from, uint64_t size) const;
  void fill(uint64_t address, uint64_t size, const std::string& pattern) const;

  template <class T> T load(uint64_t address) const {
    T value;
    read(address, &value, sizeof value);
    return value;
  }

  // In one piece, and after all earlier stores, since the driver may be polling it.
  template <class T> void store(uint64_t address, T value) const {
    if (address % sizeof value != 0)
      return write(address, &value, sizeof value);
    __atomic_store_n(reinterpret_cast<T*>(require(address, true).memory), value, __ATOMIC_RELEASE);
  }

private:
  void cut(uint64_t address, uint64_t size);

  mutable std::mutex mutex_;
  std::map<uint64_t, Mapping> mappings_; // by the address just past each
};

} // namespace card
