// What the code in this folder needs from the reference device or the card, whichever has it.
#pragma once

#include <cstdlib>
#include <string>

namespace support {

enum class Failure {
  call,        // an OpenCL call failed
  build,       // the module is malformed, or doesn't compile
  unavailable, // the OpenCL CPU runtime can't be loaded
  setting,     // a variable has a bad value
  exiting,
};

// Throws. Each library that includes this folder defines it, with an exception of its own.
[[noreturn]] void fail(Failure failure, const std::string& reason);

// An environment variable's value; empty if it is unset.
inline std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

// The one T, made on first use. It is never destroyed, because runtimes call the driver from their
// own exit handlers, and worker threads outlive static destructors.
template <class T> T& immortal() {
  static T& instance = *new T;
  return instance;
}

// A file's content; empty if it can't be read.
std::string readFile(const std::string& path);

} // namespace support
