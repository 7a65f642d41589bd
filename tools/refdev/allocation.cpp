#include "allocation.hpp"

#include "device.hpp"
#include "faults.hpp"
#include "lock.hpp"

#include <algorithm>
#include <unistd.h>
#include <utility>

namespace refdev {
namespace {

struct Heap {
  std::vector<Allocation*> byAddress;
  uint64_t lastId = 0;

  std::vector<Allocation*>::iterator firstAfter(const void* pointer) {
    return std::upper_bound(byAddress.begin(), byAddress.end(), pointer,
                            [](const void* p, const Allocation* a) { return p < a->base(); });
  }
};

size_t offsetIn(const Allocation& allocation, const void* pointer) {
  return reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(allocation.base());
}

} // namespace

Allocation* Allocation::create(const Origin& origin, size_t size, size_t alignment) {
  Heap& heap = immortal<Heap>();
  alignment = std::max(alignment, pages::kSize);
  size_t capacity = pages::kSize;
  while (capacity < size)
    capacity *= 2;

  Allocation* allocation = reusable(origin, capacity, alignment);
  if (allocation) {
    pages::setAccessible(allocation->base_, allocation->extent(), false);
  } else if (char* base = pages::reserve(capacity + pages::kSize, alignment)) {
    allocation = new Allocation(base, capacity);
    heap.byAddress.insert(heap.firstAfter(base), allocation);
  } else {
    return nullptr;
  }
  allocation->begin(origin, size);
  allocation->poison(pages::Poison::fresh);
  return allocation;
}

Allocation* Allocation::list(const Origin& origin, char* base, size_t size) {
  Heap& heap = immortal<Heap>();
  Allocation* allocation =
      *heap.byAddress.insert(heap.firstAfter(base), new Allocation(base, size));
  allocation->begin(origin, size);
  return allocation;
}

void Allocation::unlist() {
  Heap& heap = immortal<Heap>();
  heap.byAddress.erase(heap.firstAfter(base_) - 1);
  state_ = State::freed;
  if (!inUse() && opens_ == 0) // or else a command still points to it, and it is never deleted
    delete this;
}

void Allocation::begin(const Origin& origin, size_t size) {
  origin_ = origin;
  size_ = size;
  id_ = ++immortal<Heap>().lastId;
  state_ = State::live;
  residentOn_ = 0;
  backed_ = false;
}

Allocation* Allocation::reusable(const Origin& origin, size_t capacity, size_t alignment) {
  for (Allocation* old : all())
    if (old->freed() && !old->inUse() && old->opens_ == 0 && old->capacity_ == capacity &&
        old->origin_.type == origin.type && old->origin_.device == origin.device &&
        reinterpret_cast<uintptr_t>(old->base_) % alignment == 0)
      return old;
  return nullptr;
}

Allocation* Allocation::around(const void* pointer) {
  Heap& heap = immortal<Heap>();
  const auto after = heap.firstAfter(pointer);
  if (after == heap.byAddress.begin())
    return nullptr;
  Allocation* allocation = *(after - 1);
  return offsetIn(*allocation, pointer) < allocation->capacity_ + pages::kSize ? allocation
                                                                               : nullptr;
}

Allocation* Allocation::findLive(const void* pointer) {
  Allocation* found = around(pointer);
  return found && found->live() && offsetIn(*found, pointer) < found->size_ ? found : nullptr;
}

Allocation& Allocation::requireLive(const void* pointer) {
  if (Allocation* allocation = findLive(pointer))
    return *allocation;
  const Allocation* near = around(pointer);
  refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT,
         hex(pointer) + (near && !near->live() ? " is already freed" : " is in no allocation"));
}

const std::vector<Allocation*>& Allocation::all() {
  return immortal<Heap>().byAddress;
}

bool Allocation::covers(const void* pointer, size_t size) const {
  const size_t offset = offsetIn(*this, pointer);
  if (offset > extent())
    return false;
  const size_t room = extent() - offset;
  const Allocation* next = size > room ? findLive(base_ + extent()) : nullptr;
  return size <= room || (next && next->covers(next->base_, size - room));
}

std::shared_ptr<pages::File> Allocation::share() {
  waitUntil([&] { return opens_ == 0; }); // what a command wrote during the move would be lost
  if (shared_ || !live())
    return shared_;
  const auto file = pages::File::create(extent());
  if (!file)
    return nullptr;
  open();
  size_t moved = 0;
  for (ssize_t count = 1; moved < extent() && count > 0; moved += std::max<ssize_t>(count, 0))
    count = write(file->descriptor, base_ + moved, extent() - moved);
  close();
  if (moved == extent())
    attach(*(shared_ = file));
  return shared_;
}

void Allocation::attach(const pages::File& file) {
  attached_ = true;
  open();
  file.mapAt(base_, extent());
  close();
}

void Allocation::free() {
  if (origin_.source == Source::mapped) // its pages are the physical memory's
    return;
  if (!freed())
    plantedFault().onFree(*this);
  state_ = State::freed;
  shared_ = nullptr;
  if (std::exchange(attached_, false)) // others may still have those pages
    pages::discard(base_, extent());
  poison(pages::Poison::freed);
}

void Allocation::freeWhenUnused() {
  state_ = State::freeDeferred;
  if (!inUse())
    free();
}

void Allocation::addUser() {
  ++users_;
  backed_ = true;
}

void Allocation::removeUser() {
  --users_;
  // Freeing again wipes what the command wrote, so that a later one can't read it back.
  if (freed() || (state_ == State::freeDeferred && !inUse()))
    free();
}

void Allocation::open() {
  if (opens_++ == 0 && hidden())
    pages::setAccessible(base_, extent(), true);
}

void Allocation::close() {
  if (--opens_ == 0 && hidden())
    pages::setAccessible(base_, extent(), false);
}

bool Allocation::reachableFrom(const Device& device) const {
  return !hidden() || origin_.device->overlaps(device) || (residentOn_ & device.tileBits());
}

void Allocation::setResident(const Device& device, bool resident) {
  const uint32_t bits = device.tileBits();
  residentOn_ = resident ? residentOn_ | bits : residentOn_ & ~bits;
  backed_ |= resident;
}

bool Allocation::hidden() const {
  return origin_.type == ZE_MEMORY_TYPE_DEVICE && !origin_.device->preset.integrated &&
         origin_.source != Source::mapped;
}

void Allocation::poison(pages::Poison value) {
  pages::poison(base_, extent(), value);
  if (opens_ == 0 && hidden())
    pages::setAccessible(base_, extent(), false);
}

} // namespace refdev
