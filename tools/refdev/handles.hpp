// Handles, and the objects behind them. A handle is looked up, never followed, so a stale one gives
// an error. Pending work shares what it needs, so destroying an object under it is safe too.
#pragma once

#include "diagnostics.hpp"

#include <memory>
#include <vector>

namespace refdev {

// Each kind of object also declares `Handle`, its handle's type, and `kKind`, its name in messages.
struct Object {
  virtual ~Object() = default;
};

namespace handles {
void* add(std::shared_ptr<Object> object, const char* kind);
std::shared_ptr<Object> find(const void* handle, const char* kind);
void remove(const void* handle, const char* kind);
} // namespace handles

// Gives an object a handle, which keeps it alive until `destroy`.
template <class T> typename T::Handle publish(std::shared_ptr<T> object) {
  return static_cast<typename T::Handle>(handles::add(std::move(object), T::kKind));
}

template <class T> std::shared_ptr<T> lookUp(typename T::Handle handle) {
  return std::static_pointer_cast<T>(handles::find(handle, T::kKind));
}

template <class T>
std::vector<std::shared_ptr<T>> lookUpAll(uint32_t count, const typename T::Handle* handles) {
  std::vector<std::shared_ptr<T>> objects;
  for (uint32_t i = 0; i < count; ++i)
    objects.push_back(lookUp<T>((&required(handles))[i]));
  return objects;
}

template <class T> ze_result_t destroy(typename T::Handle handle) {
  handles::remove(handle, T::kKind);
  return ZE_RESULT_SUCCESS;
}

} // namespace refdev
