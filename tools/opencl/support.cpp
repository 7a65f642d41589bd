#include "support.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace support {

std::string readFile(const std::string& path) {
  std::string content;
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return content;
  char block[1 << 14];
  for (ssize_t length; (length = read(file, block, sizeof block)) > 0;)
    content.append(block, length);
  close(file);
  return content;
}

} // namespace support
