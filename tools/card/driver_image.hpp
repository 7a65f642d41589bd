// Where the Level Zero driver's library lies in this process.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace card::driver_image {

// Takes the library that holds this code for the driver, if it has a driver's entry point.
void noticeCaller(const void* code);

bool holds(const void* code);

struct Image {
  std::string path;
  std::vector<std::string_view> segments; // as they are loaded
};

// Null until the driver has made an ioctl.
const Image* get();

} // namespace card::driver_image
