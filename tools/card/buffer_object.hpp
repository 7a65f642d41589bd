// A GEM buffer object. Each is a memory file of its own, so its descriptor can be exported as it
// is.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

namespace card {

class BufferObject {
public:
  // `home` is the card in whose VRAM it lies; none for system memory. Both throw Errno.
  static std::shared_ptr<BufferObject> create(uint64_t size, std::optional<uint32_t> home);
  // Gives the same object for as long as this process has it.
  static std::shared_ptr<BufferObject> import(int descriptor);

  // The bytes of VRAM that this process has allocated on the card.
  static uint64_t vramUsed(uint32_t card);

  ~BufferObject();
  BufferObject(const BufferObject&) = delete;

  const int file;
  const uint64_t size;
  const std::optional<uint32_t> home;
  char* const memory; // the card's own view

private:
  BufferObject(int file, uint64_t size, std::optional<uint32_t> home, char* memory)
      : file(file), size(size), home(home), memory(memory) {}

  static std::shared_ptr<BufferObject> adopt(int file, std::optional<uint32_t> home);

  uint64_t inode_ = 0;
  bool counted_ = false;
};

} // namespace card
