#include "queries.hpp"

#include "address_space.hpp"
#include "clock.hpp"
#include "report.hpp"

#include <cstring>
#include <unistd.h>

namespace card {
namespace {

using namespace xe;

constexpr uint32_t kEusPerCore = 8, kThreadsPerEu = 8, kLocalMemoryKiB = 128;

template <class T> std::string bytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class T> std::string counted(const std::vector<T>& items) {
  std::string bytes = bytesOf<uint64_t>(items.size());
  for (const T& item : items)
    bytes += bytesOf(item);
  return bytes;
}

uint32_t pageSize(const Model& model) {
  return model.vram ? 64 * KiB : 4 * KiB;
}

std::string engines() {
  return counted<drm_xe_engine>({{{DRM_XE_ENGINE_CLASS_RENDER, 0, 0, 0}, {}},
                                 {{DRM_XE_ENGINE_CLASS_COPY, 0, 0, 0}, {}},
                                 {{DRM_XE_ENGINE_CLASS_COMPUTE, 0, 0, 0}, {}}});
}

std::string memoryRegions(const Model& model, uint32_t card) {
  const uint64_t system = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  const uint64_t used = BufferObject::vramUsed(card);
  std::vector<drm_xe_mem_region> regions = {
      {DRM_XE_MEM_REGION_CLASS_SYSMEM, kSystemRegion, 4 * KiB, system, 0, 0, 0, {}}};
  if (model.vram)
    regions.push_back({DRM_XE_MEM_REGION_CLASS_VRAM,
                       kVramRegion,
                       pageSize(model),
                       model.vram,
                       used,
                       model.vram,
                       used,
                       {}});
  return counted(regions);
}

std::string config(const Model& model) {
  constexpr uint64_t kNormalPriority = 1; // the highest, without CAP_SYS_NICE
  const uint64_t flags = model.vram ? uint64_t{DRM_XE_QUERY_CONFIG_FLAG_HAS_VRAM} : 0;
  return counted<uint64_t>({model.pciId, flags, pageSize(model), kAddressBits, kNormalPriority});
}

std::string gtList(const Model& model) {
  drm_xe_gt gt = {};
  gt.reference_clock = kClockHz;
  gt.near_mem_regions = 1 << (model.vram ? kVramRegion : kSystemRegion);
  gt.far_mem_regions = model.vram ? 1 << kSystemRegion : 0;
  gt.ip_ver_major = model.ip.major;
  gt.ip_ver_minor = model.ip.minor;
  gt.ip_ver_rev = model.ip.revision;
  return counted<drm_xe_gt>({gt});
}

// The firmware's table: a key, a length in words, and the value.
std::string hardwareConfig(const Model& model) {
  const uint32_t table[][3] = {
      {1, 1, model.slices},
      {2, 1, model.slices * model.coresPerSlice},
      {3, 1, kEusPerCore},
      {15, 1, kThreadsPerEu},
      {23, 1, 1},  // render engines
      {24, 1, 1},  // compute engines
      {62, 1, 16}, // MiB for saving a preempted context
      {64, 1, model.l3BankKiB},
      {65, 1, kLocalMemoryKiB},
  };
  return bytesOf(table);
}

std::string topology(const Model& model) {
  const auto mask = [](uint16_t type, uint32_t count) {
    return bytesOf(drm_xe_query_topology_mask{0, type, sizeof(uint64_t)}) +
           bytesOf((uint64_t{1} << count) - 1);
  };
  const uint32_t cores = model.slices * model.coresPerSlice;
  return mask(DRM_XE_TOPO_DSS_GEOMETRY, cores) + mask(DRM_XE_TOPO_DSS_COMPUTE, cores) +
         mask(DRM_XE_TOPO_L3_BANK, model.l3Banks) +
         mask(DRM_XE_TOPO_SIMD16_EU_PER_DSS, kEusPerCore);
}

std::string engineCycles(const drm_xe_device_query& query) {
  drm_xe_query_engine_cycles cycles = {};
  if (query.size == sizeof cycles)
    cycles = *reinterpret_cast<const drm_xe_query_engine_cycles*>(query.data);
  cycles.width = 64;
  cycles.cpu_timestamp = nanoseconds(cycles.clockid);
  cycles.engine_cycles = ticks();
  return bytesOf(cycles);
}

std::string answerTo(const Model& model, uint32_t card, const drm_xe_device_query& query) {
  switch (query.query) {
  case DRM_XE_DEVICE_QUERY_ENGINES:
    return engines();
  case DRM_XE_DEVICE_QUERY_MEM_REGIONS:
    return memoryRegions(model, card);
  case DRM_XE_DEVICE_QUERY_CONFIG:
    return config(model);
  case DRM_XE_DEVICE_QUERY_GT_LIST:
    return gtList(model);
  case DRM_XE_DEVICE_QUERY_HWCONFIG:
    return hardwareConfig(model);
  case DRM_XE_DEVICE_QUERY_GT_TOPOLOGY:
    return topology(model);
  case DRM_XE_DEVICE_QUERY_ENGINE_CYCLES:
    return engineCycles(query);
  }
  unknown("device query " + std::to_string(query.query));
}

} // namespace

void answerQuery(const Model& model, uint32_t card, xe::drm_xe_device_query& query) {
  const std::string answer = answerTo(model, card, query);
  if (query.size == 0)
    query.size = answer.size();
  else if (query.size == answer.size())
    std::memcpy(reinterpret_cast<void*>(query.data), answer.data(), answer.size());
  else
    throw Errno{EINVAL};
}

} // namespace card
