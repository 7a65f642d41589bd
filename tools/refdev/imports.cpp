// Intel's extension for ordinary host memory that is often copied. A copy here needs no
// preparation, so the driver only remembers the ranges.
#include "driver.hpp"
#include "faults.hpp"

#include <map>

namespace refdev {
namespace {

// Sizes by their start. Never destroyed, since a runtime may release an import as it exits.
auto& importedRanges = *new std::map<char*, size_t>;

// The imported range that has one of these bytes, or the end.
auto importOverlapping(void* pointer, size_t size) {
  char* const start = static_cast<char*>(pointer);
  auto range = importedRanges.lower_bound(start + size);
  if (range == importedRanges.begin())
    return importedRanges.end();
  --range;
  return range->first + range->second > start ? range : importedRanges.end();
}

} // namespace

ze_result_t zexDriverImportExternalPointer(ze_driver_handle_t driver, void* pointer, size_t size) {
  lookUp<Driver>(driver);
  if (!pointer || size == 0)
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "there is nothing to import");
  char* const start = static_cast<char*>(pointer);
  const auto other = importOverlapping(start, size);
  if (other == importedRanges.end())
    importedRanges[start] = size;
  else if (start < other->first || start + size > other->first + other->second)
    refuse(ZE_RESULT_ERROR_OVERLAPPING_REGIONS, hex(pointer) + " is imported in part");
  return ZE_RESULT_SUCCESS;
}

ze_result_t zexDriverReleaseImportedPointer(ze_driver_handle_t driver, void* pointer) {
  lookUp<Driver>(driver);
  const auto range = importOverlapping(pointer, 1);
  if (range == importedRanges.end())
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, hex(pointer) + " is not imported");
  plantedFault().onReleaseImport(range->first, range->second);
  importedRanges.erase(range);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zexDriverGetHostPointerBaseAddress(ze_driver_handle_t driver, void* pointer,
                                               void** base) {
  lookUp<Driver>(driver);
  const auto range = importOverlapping(pointer, 1);
  if (range == importedRanges.end())
    return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  if (base)
    *base = range->first;
  return ZE_RESULT_SUCCESS;
}

} // namespace refdev
