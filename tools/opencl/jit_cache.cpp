// An entry is a checksum of the rest, the whole key, then the binary.
#include "jit_cache.hpp"

#include "support.hpp"

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace jit_cache {
namespace {

constexpr size_t kDigestLength = 16;

// FNV-1a. A collision costs only a miss, since the entry's key is compared too.
std::string digest(const std::string& bytes) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : bytes)
    hash = (hash ^ byte) * 0x100000001b3;
  char text[kDigestLength + 1];
  std::snprintf(text, sizeof text, "%016" PRIx64, hash);
  return text;
}

std::string folder() {
  return support::environment("ZELIT_REFDEV_JIT_CACHE");
}

std::string pathOf(const std::string& key) {
  return folder() + "/" + digest(key) + ".bin";
}

std::string framed(const std::string& key) {
  return std::to_string(key.size()) + "\n" + key;
}

} // namespace

std::string load(const std::string& key) {
  const std::string entry = folder().empty() ? "" : support::readFile(pathOf(key));
  if (entry.size() < kDigestLength)
    return {};
  const std::string body = entry.substr(kDigestLength), head = framed(key);
  if (entry.compare(0, kDigestLength, digest(body)) != 0 || body.compare(0, head.size(), head) != 0)
    return {};
  return body.substr(head.size());
}

void store(const std::string& key, const std::string& binary) {
  if (folder().empty() || binary.empty())
    return;
  mkdir(folder().c_str(), 0777);
  const std::string path = pathOf(key), body = framed(key) + binary, entry = digest(body) + body;
  // Written aside and renamed, so that processes that race each see a whole entry or none.
  std::string aside = path + ".XXXXXX";
  const int file = mkostemp(aside.data(), O_CLOEXEC);
  if (file < 0)
    return;
  const bool whole = write(file, entry.data(), entry.size()) == static_cast<ssize_t>(entry.size());
  if (close(file) != 0 || !whole || std::rename(aside.c_str(), path.c_str()) != 0)
    unlink(aside.c_str());
}

} // namespace jit_cache
