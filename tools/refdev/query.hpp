// The conventions that Level Zero's queries share.
#pragma once

#include "diagnostics.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace refdev {

// The struct of type T in a pNext chain, or null.
template <class T> T* chained(const void* next) {
  struct Link {
    uint32_t stype;
    const void* pNext;
  } link;
  for (; next; next = link.pNext) {
    std::memcpy(&link, next, sizeof link);
    if (link.stype == T::kStype)
      return static_cast<T*>(const_cast<void*>(next));
  }
  return nullptr;
}

// The caller's properties struct, zeroed but for its stype and pNext.
template <class T> T& cleared(T* properties) {
  T blank{};
  blank.stype = required(properties).stype;
  blank.pNext = properties->pNext;
  return *properties = blank;
}

// Answers a count-then-items query: sets `*count`, and returns how many items to write.
template <class Count> size_t itemsToWrite(Count* count, const void* items, size_t available) {
  const bool asksForCount = required(count) == 0 || !items;
  *count = static_cast<Count>(asksForCount ? available : std::min<size_t>(*count, available));
  return asksForCount ? 0 : *count;
}

template <class Count, class Item>
ze_result_t answerList(Count* count, Item* items, const Item* source, size_t available) {
  std::copy_n(source, itemsToWrite(count, items, available), items);
  return ZE_RESULT_SUCCESS;
}

inline ze_result_t answerText(size_t* size, char* destination, const std::string& text) {
  if (const size_t length = itemsToWrite(size, destination, text.size() + 1))
    std::snprintf(destination, length, "%s", text.c_str());
  return ZE_RESULT_SUCCESS;
}

// Fills a fixed-size name or UUID, cutting the text if it must.
template <class Char, size_t size> void setText(Char (&field)[size], const std::string& text) {
  std::memset(field, 0, size);
  std::memcpy(field, text.data(), std::min(text.size(), size - 1));
}

} // namespace refdev
