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

} // namespace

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
  constexpr uint64_t kPixelSizes[] = {1, 2, 4, 8, 12, 16};
  const uint32_t depth = command.bits(0, 19, 21);
  if (command.bits(1, 30, 31) != 0)
    unsupported("the emulated card has no images, and XY_FAST_COLOR_BLT fills a tiled one");
  if (depth >= std::size(kPixelSizes))
    unknown("XY_FAST_COLOR_BLT's color depth " + std::to_string(depth));
  const uint64_t pixel = kPixelSizes[depth], pitch = command.bits(1, 0, 17) + 1;
  const uint64_t left = command.bits(2, 0, 15), right = command.bits(3, 0, 15);
  for (uint64_t row = command.bits(2, 16, 31); row < command.bits(3, 16, 31) && left < right; ++row)
    streamer.space().fill(command.qword(4) + row * pitch + left * pixel, (right - left) * pixel,
                          command.bytes(7, pixel));
}

} // namespace card
