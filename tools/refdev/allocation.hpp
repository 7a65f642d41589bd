// The memory behind zeMemAlloc*, an opened IPC handle or a virtual map. A freed allocation stays
// mapped, poisoned, until a later one of its kind and size takes over its address.
#pragma once

#include "pages.hpp"
#include "ze_abi.hpp"

#include <vector>

namespace refdev {

struct Context;
struct Device;

class Allocation {
public:
  enum class Source { allocated, opened, mapped }; // by zeMemOpenIpcHandle, or zeVirtualMemMap

  struct Origin {
    ze_memory_type_t type;
    const Context* context; // null for the pixels of an image
    const Device* device;   // null for host memory, and for shared memory with no device
    Source source = Source::allocated;
  };

  // Null if there is no address space left.
  static Allocation* create(const Origin& origin, size_t size, size_t alignment);
  // For pages that the caller has mapped, and protects itself. `unlist` ends it.
  static Allocation* list(const Origin& origin, char* base, size_t size);
  void unlist();

  // The allocation, live or freed, in whose address space the pointer lies; or null.
  static Allocation* around(const void* pointer);
  // The live allocation that holds the byte at the pointer; or null, or a refusal.
  static Allocation* findLive(const void* pointer);
  static Allocation& requireLive(const void* pointer);
  static const std::vector<Allocation*>& all();

  const Origin& origin() const { return origin_; }
  char* base() const { return base_; }
  size_t size() const { return size_; } // as it was asked for
  uint64_t id() const { return id_; }
  bool live() const { return state_ == State::live; }
  bool freed() const { return state_ == State::freed; }

  // Whether the bytes lie in the allocation's pages, or run on into an adjacent virtual map's. The
  // page after any other allocation is never accessible.
  bool covers(const void* pointer, size_t size) const;

  // The file of its pages, into which the first call moves them; or null, as for File::create.
  std::shared_ptr<pages::File> share();
  // Takes a file's pages for its own, until it is freed.
  void attach(const pages::File& file);

  void free();
  void freeWhenUnused();

  // Submitted commands that name the allocation. Its address isn't reused until they have run.
  void addUser();
  void removeUser();
  bool inUse() const { return users_ > 0; }

  // A discrete device's memory is accessible only while some command has it open.
  void open();
  void close();

  // Whether the device's kernels can follow a pointer into the allocation.
  bool reachableFrom(const Device& device) const;
  void setResident(const Device& device, bool resident);
  // How much of its device's memory it takes: as on a GPU, none until it is resident or used.
  size_t residentBytes() const { return backed_ && origin_.device ? ownBytes() : 0; }
  size_t ownBytes() const { return freed() || origin_.source == Source::opened ? 0 : size_; }

private:
  enum class State { live, freeDeferred, freed };

  Allocation(char* base, size_t capacity) : base_(base), capacity_(capacity) {}

  static Allocation* reusable(const Origin& origin, size_t capacity, size_t alignment);
  size_t extent() const { return (size_ + pages::kSize - 1) / pages::kSize * pages::kSize; }
  bool hidden() const;
  void begin(const Origin& origin, size_t size);
  void poison(pages::Poison value);

  char* const base_;
  const size_t capacity_; // of the address space: a power of two, so that it fits later requests
  Origin origin_ = {};
  size_t size_ = 0;
  uint64_t id_ = 0;
  State state_ = State::freed;
  unsigned users_ = 0;
  unsigned opens_ = 0;
  uint32_t residentOn_ = 0; // a bit for each tile
  bool backed_ = false;
  bool attached_ = false;
  std::shared_ptr<pages::File> shared_;
};

} // namespace refdev
