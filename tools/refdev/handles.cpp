#include "handles.hpp"

#include "dispatch.hpp"
#include "lock.hpp"

#include <deque>
#include <map>
#include <string_view>

namespace refdev::handles {
namespace {

// What a handle points to. Cells are never freed: the loader reads the tables of a stale handle
// too.
struct Cell {
  HandleTables tables = handleTables();
  std::shared_ptr<Object> object;
};

struct CellPool {
  std::map<const void*, Cell*> live;
  std::deque<Cell*> retired;
};

// Handles are reused, as a GPU driver's are, but only after this many more of their kind have been
// destroyed, so that a stale one is still known as stale.
constexpr size_t kQuarantine = 16;

CellPool& poolOf(const char* kind) {
  return immortal<std::map<std::string_view, CellPool>>()[kind];
}

Cell& liveCell(const void* handle, const char* kind) {
  if (!handle)
    refuse(ZE_RESULT_ERROR_INVALID_NULL_HANDLE, std::string("the ") + kind + " is null");
  const auto& live = poolOf(kind).live;
  const auto found = live.find(handle);
  if (found == live.end())
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, hex(handle) + " is not a live " + kind);
  return *found->second;
}

} // namespace

void* add(std::shared_ptr<Object> object, const char* kind) {
  CellPool& pool = poolOf(kind);
  if (pool.retired.size() <= kQuarantine)
    pool.retired.push_front(new Cell);
  Cell* cell = pool.retired.front();
  pool.retired.pop_front();
  cell->object = std::move(object);
  return pool.live[cell] = cell;
}

std::shared_ptr<Object> find(const void* handle, const char* kind) {
  return liveCell(handle, kind).object;
}

void remove(const void* handle, const char* kind) {
  Cell& cell = liveCell(handle, kind);
  CellPool& pool = poolOf(kind);
  pool.live.erase(handle);
  pool.retired.push_back(&cell);
  cell.object.reset();
}

} // namespace refdev::handles
