// The bridge: a C interface to SYCL's Level Zero interop, which dpctl lacks.
//
// It is host-only SYCL, so g++ builds it. A pointer to a sycl:: object is either one that dpctl's
// addressof_ref() gave, or one that a zelit_make_* function made and its zelit_release_* deletes.
#pragma once

#define SYCL_DISABLE_FSYCL_SYCLHPP_WARNING
#include <sycl/sycl.hpp>

#include <sycl/ext/oneapi/backend/level_zero.hpp>

#include <exception>
#include <string>

// Every entry point returns null, or the text of the exception that stopped it.
#define ZELIT_ENTRY extern "C" __attribute__((visibility("default"))) const char*

namespace bridge {

constexpr auto level_zero = sycl::backend::ext_oneapi_level_zero;

// The numbers are shared with zelit/harness/sycl/bridge.py.
enum class Ownership : int { unstated, keep, transfer };

// Leaves the field alone when the case states no ownership, so that the headers' default is tested.
template <typename Input> Input with(Input input, Ownership ownership) {
  using Sycl = sycl::ext::oneapi::level_zero::ownership;
  if (ownership != Ownership::unstated)
    input.Ownership = ownership == Ownership::keep ? Sycl::keep : Sycl::transfer;
  return input;
}

// The sycl::errc of what this thread's last entry point threw, or -1 if it was no sycl::exception.
inline thread_local int thrown_code = -1;

template <typename Body> const char* guarded(Body body) noexcept {
  thread_local std::string message;
  try {
    body();
    return nullptr;
  } catch (const sycl::exception& error) {
    thrown_code = error.code().value();
    message = error.what();
  } catch (const std::exception& error) {
    thrown_code = -1;
    message = error.what();
  } catch (...) {
    thrown_code = -1;
    message = "an exception of unknown type";
  }
  return message.c_str();
}

ZELIT_ENTRY zelit_thrown_code(int* out) {
  *out = thrown_code;
  return nullptr;
}

} // namespace bridge
