// The copy engine's commands. Widths, heights and pitches are stored less one.
#include "commands.hpp"
#include "report.hpp"

namespace card {
namespace {

// The rows of a MEM_COPY or a MEM_SET.
uint64_t rowsOf(const Command& command) {
  if (command.bits(0, 18, 19) != 0)
    unknown("a blit by pages or a fast clear, " + hex(command[0]));
  return command.bit(0, 17) ? command.bits(2, 0, 17) + 1 : 1;
}

uint64_t pixelSizeOf(const Command& command) {
  constexpr uint64_t kSizes[] = {1, 2, 4, 8, 12, 16};
  const uint32_t depth = command.bits(0, 19, 21);
  if (depth >= std::size(kSizes))
    unknown("a blit's color depth " + std::to_string(depth));
  return kSizes[depth];
}

// One side of an XY_BLOCK_COPY_BLT, laid out as images.hpp says.
struct Block {
  uint64_t start, pitch;

  // The numbers are those of the words that describe this side.
  Block(const Command& command, size_t pitchWord, size_t corner, size_t base, size_t slices) {
    if (command.bits(base + 2, 0, 29) || command.bits(slices, 0, 3))
      unsupported("the emulated card doesn't copy a mipmap or a plane of an image");
    const bool tiled = command.bits(pitchWord, 30, 31);
    pitch = (command.bits(pitchWord, 0, 17) + 1) * (tiled ? 4 : 1);
    const uint64_t row = command.bits(slices + 1, 21, 31) * command.bits(slices, 4, 18) * 4 +
                         command.bits(corner, 16, 31);
    start = command.qword(base) + row * pitch + command.bits(corner, 0, 15) * pixelSizeOf(command);
  }
};

} // namespace

void blockCopyBlit(Streamer& streamer, const Command& command) {
  const Block to(command, 1, 2, 4, 17), from(command, 8, 7, 9, 20);
  const uint64_t width = command.bits(3, 0, 15) - command.bits(2, 0, 15);
  for (uint64_t row = 0; row + command.bits(2, 16, 31) < command.bits(3, 16, 31); ++row)
    streamer.space().copy(to.start + row * to.pitch, from.start + row * from.pitch,
                          width * pixelSizeOf(command));
}

void memCopy(Streamer& streamer, const Command& command) {
  const uint64_t fromPitch = command.bits(3, 0, 17) + 1, toPitch = command.bits(4, 0, 17) + 1;
  for (uint64_t row = 0, rows = rowsOf(command); row < rows; ++row)
    streamer.space().copy(command.qword(7) + row * toPitch, command.qword(5) + row * fromPitch,
                          command.bits(1, 0, 23) + 1);
}

void memSet(Streamer& streamer, const Command& command) {
  const uint64_t pitch = command.bits(3, 0, 17) + 1;
  const std::string pattern(1, command.bits(6, 24, 31));
  for (uint64_t row = 0, rows = rowsOf(command); row < rows; ++row)
    streamer.space().fill(command.qword(4) + row * pitch, command.bits(1, 0, 23) + 1, pattern);
}

void fastColorBlit(Streamer& streamer, const Command& command) {
  if (command.bits(1, 30, 31) != 0)
    unknown("an XY_FAST_COLOR_BLT of a tiled surface");
  const uint64_t pixel = pixelSizeOf(command), pitch = command.bits(1, 0, 17) + 1;
  const uint64_t left = command.bits(2, 0, 15), right = command.bits(3, 0, 15);
  for (uint64_t row = command.bits(2, 16, 31); row < command.bits(3, 16, 31) && left < right; ++row)
    streamer.space().fill(command.qword(4) + row * pitch + left * pixel, (right - left) * pixel,
                          command.bytes(7, pixel));
}

} // namespace card
