#include "dispatch.hpp"

#include "diagnostics.hpp"
#include "lock.hpp"
#include "preset.hpp"

#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <exception>
#include <new>
#include <type_traits>

namespace refdev {
namespace {

// Turns the exception in flight into a result, and reports it.
ze_result_t explainFailure(const char* call) {
  Refusal refusal;
  try {
    throw;
  } catch (const Refusal& thrown) {
    refusal = thrown;
  } catch (const std::bad_alloc&) {
    refusal = {ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY, "out of memory"};
  } catch (const std::exception& error) {
    refusal = {ZE_RESULT_ERROR_UNKNOWN, error.what()};
  }
  std::snprintf(lastError(), sizeof(ErrorText), "%s", refusal.reason.c_str());
  if (!refusal.reason.empty())
    report(std::string(call) + ": " + refusal.reason);
  return refusal.result;
}

// What callers get in place of `function`: it takes the lock, and lets no exception out.
template <auto function> struct Entry;

template <class Result, class... Parameters, Result (*function)(Parameters...)>
struct Entry<function> {
  static inline const char* name;

  static void* named(const char* functionName) {
    name = functionName;
    return reinterpret_cast<void*>(call);
  }

  static Result call(Parameters... arguments) {
    try {
      Locked locked;
      return function(arguments...);
    } catch (...) {
      [[maybe_unused]] const ze_result_t result = explainFailure(name);
      if constexpr (std::is_same_v<Result, ze_result_t>)
        return result;
      else if constexpr (std::is_pointer_v<Result>)
        return nullptr;
      else
        return UINT32_MAX;
    }
  }
};

// One stub serves any signature: the caller cleans up its own arguments.
void* stub(ze_result_t (*function)()) {
  return reinterpret_cast<void*>(function);
}

// Each table twice: its functions, laid out as the loader's struct is, and their versions.
#define TABLE(api, name, ...) void* const api##name##Functions[] = {__VA_ARGS__};
#define PRESENT(major, minor, function) Entry<function>::named(#function)
#define MISSING(major, minor, function) stub([] { return missingCall(#function); })
#include "ze_tables.inc"
#undef TABLE
#undef PRESENT
#undef MISSING

#define TABLE(api, name, ...) constexpr uint32_t api##name##Versions[] = {__VA_ARGS__};
#define PRESENT(major, minor, function) apiVersion(major, minor)
#define MISSING PRESENT
#include "ze_tables.inc"
#undef TABLE

// An older loader's table is shorter, so only the slots that its version has may be written.
ze_result_t fillTable(void** table, uint32_t version, void* const* functions,
                      const uint32_t* versions, size_t count) {
  if (!table)
    return ZE_RESULT_ERROR_INVALID_NULL_POINTER;
  if (version >> 16 != 1)
    return ZE_RESULT_ERROR_UNSUPPORTED_VERSION;
  for (size_t i = 0; i < count && versions[i] <= version; ++i)
    table[i] = functions[i];
  return ZE_RESULT_SUCCESS;
}

// ze_dditable_driver_t and its kin.
struct TableSet {
  uint32_t version = kAbiVersion;
  uint8_t isValid = 1;
  const void* tables[64] = {};

  explicit TableSet(const char* wantedApi) {
    const void** next = tables;
#define TABLE(api, name, ...)                                                                      \
  if (std::strcmp(#api, wantedApi) == 0)                                                           \
    *next++ = api##name##Functions;
#include "ze_tables.inc"
#undef TABLE
  }
};

// The loader unloads its drivers at exit, when workers may still be inside this library.
[[gnu::constructor]] void stayLoaded() {
  Dl_info library;
  if (dladdr(reinterpret_cast<void*>(stayLoaded), &library))
    dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

} // namespace

#define TABLE(api, name, ...)                                                                      \
  extern "C" [[gnu::visibility("default")]] ze_result_t api##Get##name##ProcAddrTable(             \
      uint32_t version, void** table) {                                                            \
    return fillTable(table, version, api##name##Functions, api##name##Versions,                    \
                     std::size(api##name##Versions));                                              \
  }
#include "ze_tables.inc"
#undef TABLE
#undef PRESENT
#undef MISSING

HandleTables handleTables() {
  static const TableSet core("ze"), tools("zet"), sysman("zes"), runtime("zer");
  return {&core, &tools, &sysman, &runtime};
}

void* extensionFunction(const char* name) {
#define EXTENSION(function)                                                                        \
  if (std::strcmp(name, #function) == 0)                                                           \
    return Entry<function>::named(#function);
  EXTENSION(zexCounterBasedEventCreate2)
  EXTENSION(zexDriverGetHostPointerBaseAddress)
  EXTENSION(zexDriverImportExternalPointer)
  EXTENSION(zexDriverReleaseImportedPointer)
#undef EXTENSION
  return nullptr;
}

} // namespace refdev
