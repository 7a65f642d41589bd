// The commands of Xe2's streamers.
#pragma once

#include "streamer.hpp"

namespace card {

// In words, from the first of them.
uint32_t commandLength(uint32_t header);

// Whether what follows the command is unknown, or may be unwritten, until the command has run.
bool endsPrefetch(const Command& command);

void execute(Streamer& streamer, const Command& command);

// The commands that have a file of their own.
void math(Streamer& streamer, const Command& command);
void computeWalker(Streamer& streamer, const Command& command);
void memCopy(Streamer& streamer, const Command& command);
void memSet(Streamer& streamer, const Command& command);
void blockCopyBlit(Streamer& streamer, const Command& command);
void fastColorBlit(Streamer& streamer, const Command& command);

} // namespace card
