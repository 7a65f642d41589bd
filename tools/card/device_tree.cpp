#include "device_tree.hpp"

#include "models.hpp"
#include "report.hpp"

#include <atomic>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sys/stat.h>
#include <unistd.h>
#include <vector>

namespace card::device_tree {
namespace {

namespace fs = std::filesystem;

constexpr const char* kCovered[] = {
    "/dev/dri",       "/sys/bus/pci/devices", "/sys/bus/pci/drivers/xe",
    "/sys/class/drm", "/sys/class/intel_pmt", "/sys/devices/pci0000:e0"};

std::atomic<bool> wasAsked; // until then, no descriptor can be a device node

std::string renderNode(uint32_t card) {
  return "renderD" + std::to_string(128 + card);
}

void addCard(const fs::path& root, const Model& model, uint32_t card) {
  const auto file = [&](const fs::path& path, const std::string& text) {
    fs::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text << "\n";
  };
  const auto link = [&](const fs::path& path, const fs::path& target) {
    fs::create_directories((root / path).parent_path());
    fs::create_symlink(target.lexically_relative(path.parent_path()), root / path);
  };
  const std::string number = std::to_string(card),
                    slot = "0000:e" + std::to_string(card + 1) + ":00.0";
  const fs::path device = "sys/devices/pci0000:e0/0000:e0:0" + number + ".0/" + slot;
  file(device / "vendor", "0x8086");
  file(device / "device", hex(model.pciId));
  file(device / "class", "0x030000");
  file(device / "tile0/gt0/freq0/max_freq", std::to_string(model.maxMHz));
  link(device / "driver", "sys/bus/pci/drivers/xe");
  link("sys/bus/pci/drivers/xe/" + slot, device);
  link("sys/bus/pci/devices/" + slot, device);
  for (const std::string& node : {"card" + number, renderNode(card)}) {
    file("dev/dri/" + node, "");
    link("dev/dri/by-path/pci-" + slot + (node[0] == 'c' ? "-card" : "-render"), "dev/dri/" + node);
    link(device / "drm" / node / "device", device);
    link("sys/class/drm/" + node, device / "drm" / node);
  }
}

std::string folder() {
  const std::string cache = environment("ZELIT_CARD_CACHE");
  if (cache.empty())
    throw Stop{Stop::Kind::error, "ZELIT_CARD_CACHE must name a folder for the card's files"};
  return cache + "/" + selectedPreset().name;
}

// Made aside and renamed, so that processes that race each see a whole tree or none.
void make(const std::string& root) {
  std::error_code error;
  fs::create_directories(fs::path(root).parent_path(), error);
  std::string aside = root + ".XXXXXX";
  if (!mkdtemp(aside.data()))
    throw Stop{Stop::Kind::error, "the card can't make " + root + ": " + std::strerror(errno)};
  try {
    for (uint32_t card = 0; card < selectedPreset().cards; ++card)
      addCard(aside, selectedPreset().model, card);
  } catch (const fs::filesystem_error& failure) {
    throw Stop{Stop::Kind::error, "the card can't make " + root + ": " + failure.what()};
  }
  if (fs::rename(aside, root, error); error)
    fs::remove_all(aside, error);
}

} // namespace

bool covers(const char* path) {
  if (!path || path[0] != '/' || (path[1] != 'd' && path[1] != 's'))
    return false;
  for (const char* prefix : kCovered)
    if (const size_t length = std::strlen(prefix);
        std::strncmp(path, prefix, length) == 0 && (path[length] == '\0' || path[length] == '/'))
      return true;
  return false;
}

std::string redirect(const char* path) {
  const std::string root = folder();
  if (access(root.c_str(), F_OK) != 0)
    make(root);
  wasAsked = true;
  return root + path;
}

std::string pathFor(const std::string& file) {
  std::error_code error;
  const std::string root = fs::canonical(folder(), error);
  return file.compare(0, root.size(), root) == 0 ? file.substr(root.size()) : file;
}

std::optional<uint32_t> cardOf(int descriptor) {
  struct stat opened;
  if (!wasAsked || fstat(descriptor, &opened) != 0)
    return {};
  static const auto& nodes = *[] {
    auto* found = new std::vector<struct stat>(selectedPreset().cards);
    for (uint32_t card = 0; card < found->size(); ++card)
      stat((folder() + "/dev/dri/" + renderNode(card)).c_str(), &(*found)[card]);
    return found;
  }();
  for (uint32_t card = 0; card < nodes.size(); ++card)
    if (nodes[card].st_dev == opened.st_dev && nodes[card].st_ino == opened.st_ino)
      return card;
  return {};
}

} // namespace card::device_tree
