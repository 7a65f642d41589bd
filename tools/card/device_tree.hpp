// The files by which a process finds its GPUs. They are kept in a folder of the cache, and paths
// under /dev/dri and the GPUs' part of /sys are led there, which also hides any real GPU.
#pragma once

#include <optional>
#include <string>

namespace card::device_tree {

// Cheap, and reads nothing: it is asked about every path that any process opens.
bool covers(const char* path);

// The file that stands for a path that is covered. Makes the folder if it isn't there yet.
std::string redirect(const char* path);

// The path that a file of the folder stands for; any other path is given back as it is.
std::string pathFor(const std::string& file);

// The card whose device node the descriptor is.
std::optional<uint32_t> cardOf(int descriptor);

} // namespace card::device_tree
