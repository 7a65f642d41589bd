#include "process_memory.hpp"

#include "models.hpp"
#include "report.hpp"
#include "zebin.hpp"

#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <sstream>
#include <sys/uio.h>
#include <unistd.h>

namespace card {
namespace {

constexpr uint64_t kBlockAlignment = 16, kChunk = 256 * KiB;

// Through the kernel, since another thread may unmap the memory. Then the copy is cut short.
std::string copyOf(uint64_t address, uint64_t size) {
  std::string bytes(size, '\0');
  const iovec into = {bytes.data(), size}, from = {reinterpret_cast<void*>(address), size};
  bytes.resize(std::max<ssize_t>(process_vm_readv(getpid(), &into, 1, &from, 1, 0), 0));
  return bytes;
}

} // namespace

std::vector<std::string> zebinsInMemory() {
  std::vector<std::pair<uint64_t, uint64_t>> places; // all are found before any is copied
  std::istringstream maps(support::readFile("/proc/self/maps"));
  for (std::string line; std::getline(maps, line);) {
    uint64_t start, end, inode;
    if (std::sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64 " rw-p %*x %*s %" SCNu64, &start, &end,
                    &inode) != 3 ||
        inode != 0)
      continue;
    for (uint64_t chunk = start; chunk < end; chunk += kChunk) {
      std::string bytes = copyOf(chunk, std::min(kChunk, end - chunk));
      for (size_t at = 0; at < bytes.size(); at += kBlockAlignment)
        if (bytes[at] == Zebin::kMagic[0] &&
            bytes.compare(at, Zebin::kMagic.size(), Zebin::kMagic) == 0)
          if (const uint64_t size = Zebin::sizeFromHeader(copyOf(chunk + at, Zebin::kHeaderSize)))
            places.emplace_back(chunk + at, std::min(size, end - chunk - at));
      explicit_bzero(bytes.data(), bytes.size()); // or a later search would find a part of one here
    }
  }
  std::vector<std::string> zebins;
  for (const auto& [address, size] : places)
    zebins.push_back(copyOf(address, size));
  return zebins;
}

} // namespace card
