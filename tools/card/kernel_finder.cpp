#include "kernel_finder.hpp"

#include "driver_image.hpp"
#include "jit_cache.hpp"
#include "models.hpp"
#include "process_memory.hpp"
#include "report.hpp"

#include <cstring>
#include <list>
#include <set>
#include <sstream>
#include <sys/stat.h>
#include <utility>

namespace card::kernel_finder {
namespace {

constexpr std::string_view kCacheSuffix = ".l0_cache";

struct CacheFiles {
  std::mutex mutex;
  std::set<std::string> unread;
};

// Where the zebins for this model lie in the driver's library: pairs of a segment and an offset.
// The library has some two thousand for all models, so the list is kept between processes.
std::string embeddedIndex(const driver_image::Image& driver) {
  const uint32_t ipVersion = selectedPreset().model.ipVersion();
  struct stat status = {};
  stat(driver.path.c_str(), &status);
  const std::string key = "zebins for " + hex(ipVersion) + " in " + driver.path + " " +
                          hex(status.st_size) + " " + hex(status.st_mtime) + " " +
                          hex(status.st_ino);
  std::string index = jit_cache::load(key);
  if (!index.empty())
    return index;
  for (size_t number = 0; number < driver.segments.size(); ++number) {
    const std::string_view segment = driver.segments[number];
    for (size_t at = 0; (at = segment.find(Zebin::kMagic, at)) != segment.npos; ++at)
      if (const auto zebin = Zebin::read(segment.substr(at)); zebin && zebin->isFor(ipVersion))
        index += std::to_string(number) + " " + std::to_string(at) + "\n";
  }
  jit_cache::store(key, index);
  return index;
}

class Finder {
public:
  Kernel find(std::string_view code) {
    const std::lock_guard<std::mutex> held(mutex_);
    // The cheapest source first. The last has the modules that were given to the driver as machine
    // code, or built with its cache turned off.
    for (const auto add : {&Finder::addCached, &Finder::addEmbedded, &Finder::addFromMemory}) {
      (this->*add)();
      for (Module& module : modules_)
        for (const KernelInfo& info : module.kernels)
          if (module.zebin.isLoadedAt(info, info.localIdPrologue, code) ||
              module.zebin.isLoadedAt(info, 0, code))
            return {module, info};
    }
    unknown("the kernel that a COMPUTE_WALKER starts: no zebin in the process has its code");
  }

private:
  void addCached() {
    CacheFiles& files = immortal<CacheFiles>();
    const std::lock_guard<std::mutex> held(files.mutex);
    for (auto path = files.unread.begin(); path != files.unread.end();) {
      const std::string bytes = support::readFile(*path);
      addCopy(bytes);
      path = bytes.empty() ? std::next(path) : files.unread.erase(path); // else it is yet to come
    }
  }

  void addEmbedded() {
    const driver_image::Image* driver = driver_image::get();
    if (!driver || std::exchange(hasEmbedded_, true))
      return;
    std::istringstream index(embeddedIndex(*driver));
    for (size_t segment, offset; index >> segment >> offset;)
      if (const auto zebin = Zebin::read(driver->segments.at(segment).substr(offset)))
        modules_.emplace_back(*zebin, /*isDrivers=*/true);
  }

  void addFromMemory() {
    for (const std::string& bytes : zebinsInMemory())
      addCopy(bytes);
  }

  // The newest comes first: of two modules with the same code, it is the likelier to be in use.
  void addCopy(const std::string& bytes) {
    if (const auto [copy, isNew] = copies_.insert(bytes); isNew)
      if (const auto zebin = Zebin::read(*copy))
        modules_.emplace_front(*zebin, /*isDrivers=*/false);
  }

  std::mutex mutex_;
  std::set<std::string> copies_;
  std::list<Module> modules_;
  bool hasEmbedded_ = false;
};

} // namespace

void noticeFile(const char* path) {
  const std::string_view name = path ? path : "";
  if (name.size() < kCacheSuffix.size() ||
      name.substr(name.size() - kCacheSuffix.size()) != kCacheSuffix)
    return;
  CacheFiles& files = immortal<CacheFiles>();
  const std::lock_guard<std::mutex> held(files.mutex);
  files.unread.emplace(name);
}

Kernel find(std::string_view code) {
  return immortal<Finder>().find(code);
}

} // namespace card::kernel_finder
