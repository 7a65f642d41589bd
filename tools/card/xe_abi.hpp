// The part of the xe kernel module's interface that the card answers. The names are the kernel's,
// so that a test can hold each number and offset against its headers.
#pragma once

#include <cstdint>

namespace card::xe {

enum : uint32_t {
  DRM_IOCTL_BASE = 'd',

  DRM_IOCTL_VERSION = 0xc0406400,
  DRM_IOCTL_GEM_CLOSE = 0x40086409,
  DRM_IOCTL_PRIME_HANDLE_TO_FD = 0xc00c642d,
  DRM_IOCTL_PRIME_FD_TO_HANDLE = 0xc00c642e,
  DRM_IOCTL_XE_DEVICE_QUERY = 0xc0286440,
  DRM_IOCTL_XE_GEM_CREATE = 0xc0386441,
  DRM_IOCTL_XE_GEM_MMAP_OFFSET = 0xc0286442,
  DRM_IOCTL_XE_VM_CREATE = 0xc0206443,
  DRM_IOCTL_XE_VM_DESTROY = 0x40186444,
  DRM_IOCTL_XE_VM_BIND = 0x40886445,
  DRM_IOCTL_XE_EXEC_QUEUE_CREATE = 0xc0306446,
  DRM_IOCTL_XE_EXEC_QUEUE_DESTROY = 0x40186447,
  DRM_IOCTL_XE_EXEC_QUEUE_GET_PROPERTY = 0xc0286448,
  DRM_IOCTL_XE_EXEC = 0x40386449,
  DRM_IOCTL_XE_WAIT_USER_FENCE = 0xc048644a,

  DRM_XE_DEVICE_QUERY_ENGINES = 0,
  DRM_XE_DEVICE_QUERY_MEM_REGIONS = 1,
  DRM_XE_DEVICE_QUERY_CONFIG = 2,
  DRM_XE_DEVICE_QUERY_GT_LIST = 3,
  DRM_XE_DEVICE_QUERY_HWCONFIG = 4,
  DRM_XE_DEVICE_QUERY_GT_TOPOLOGY = 5,
  DRM_XE_DEVICE_QUERY_ENGINE_CYCLES = 6,

  DRM_XE_ENGINE_CLASS_RENDER = 0,
  DRM_XE_ENGINE_CLASS_COPY = 1,
  DRM_XE_ENGINE_CLASS_COMPUTE = 4,
  DRM_XE_MEM_REGION_CLASS_SYSMEM = 0,
  DRM_XE_MEM_REGION_CLASS_VRAM = 1,
  DRM_XE_QUERY_CONFIG_FLAG_HAS_VRAM = 1,
  DRM_XE_TOPO_DSS_GEOMETRY = 1,
  DRM_XE_TOPO_DSS_COMPUTE = 2,
  DRM_XE_TOPO_L3_BANK = 3,
  DRM_XE_TOPO_SIMD16_EU_PER_DSS = 5,

  DRM_XE_MMAP_OFFSET_FLAG_PCI_BARRIER = 1,

  DRM_XE_VM_BIND_OP_MAP = 0,
  DRM_XE_VM_BIND_OP_UNMAP = 1,
  DRM_XE_VM_BIND_OP_MAP_USERPTR = 2,
  DRM_XE_VM_BIND_OP_PREFETCH = 4,
  DRM_XE_VM_BIND_FLAG_READONLY = 1,
  DRM_XE_VM_BIND_FLAG_IMMEDIATE = 2,
  DRM_XE_VM_BIND_FLAG_DUMPABLE = 8,
  DRM_XE_VM_BIND_FLAG_DECOMPRESS = 128,

  DRM_XE_EXEC_QUEUE_SET_PROPERTY_PRIORITY = 0,
  DRM_XE_EXEC_QUEUE_SET_PROPERTY_TIMESLICE = 1,
  DRM_XE_EXEC_QUEUE_GET_PROPERTY_BAN = 0,
  DRM_XE_SYNC_TYPE_USER_FENCE = 2,

  DRM_XE_UFENCE_WAIT_OP_EQ = 0,
  DRM_XE_UFENCE_WAIT_OP_NEQ = 1,
  DRM_XE_UFENCE_WAIT_OP_GT = 2,
  DRM_XE_UFENCE_WAIT_OP_GTE = 3,
  DRM_XE_UFENCE_WAIT_OP_LT = 4,
  DRM_XE_UFENCE_WAIT_OP_LTE = 5,
};

struct drm_version {
  int32_t version_major, version_minor, version_patchlevel;
  uint64_t name_len;
  char* name;
  uint64_t date_len;
  char* date;
  uint64_t desc_len;
  char* desc;
};

struct drm_gem_close {
  uint32_t handle, pad;
};

struct drm_prime_handle {
  uint32_t handle, flags;
  int32_t fd;
};

struct drm_xe_device_query {
  uint64_t extensions;
  uint32_t query, size;
  uint64_t data, reserved[2];
};

struct drm_xe_engine_class_instance {
  uint16_t engine_class, engine_instance, gt_id, pad;
};

struct drm_xe_engine {
  drm_xe_engine_class_instance instance;
  uint64_t reserved[3];
};

struct drm_xe_mem_region {
  uint16_t mem_class, instance;
  uint32_t min_page_size;
  uint64_t total_size, used, cpu_visible_size, cpu_visible_used, reserved[6];
};

struct drm_xe_gt {
  uint16_t type, tile_id, gt_id, pad[3];
  uint32_t reference_clock;
  uint64_t near_mem_regions, far_mem_regions;
  uint16_t ip_ver_major, ip_ver_minor, ip_ver_rev, pad2;
  uint64_t reserved[7];
};

struct drm_xe_query_topology_mask {
  uint16_t gt_id, type;
  uint32_t num_bytes;
};

struct drm_xe_query_engine_cycles {
  drm_xe_engine_class_instance eci;
  int32_t clockid;
  uint32_t width;
  uint64_t engine_cycles, cpu_timestamp, cpu_delta;
};

struct drm_xe_gem_create {
  uint64_t extensions, size;
  uint32_t placement, flags, vm_id, handle;
  uint16_t cpu_caching, pad[3];
  uint64_t reserved[2];
};

struct drm_xe_gem_mmap_offset {
  uint64_t extensions;
  uint32_t handle, flags;
  uint64_t offset, reserved[2];
};

struct drm_xe_vm_create {
  uint64_t extensions;
  uint32_t flags, vm_id;
  uint64_t reserved[2];
};

struct drm_xe_vm_destroy {
  uint32_t vm_id, pad;
  uint64_t reserved[2];
};

struct drm_xe_vm_bind_op {
  uint64_t extensions;
  uint32_t obj;
  uint16_t pat_index, pad;
  uint64_t obj_offset; // or the user pointer
  uint64_t range, addr;
  uint32_t op, flags, prefetch_mem_region_instance, pad2;
  uint64_t reserved[3];
};

struct drm_xe_vm_bind {
  uint64_t extensions;
  uint32_t vm_id, exec_queue_id, pad, num_binds;
  drm_xe_vm_bind_op bind; // or, if there are several, its first word points to them
  uint32_t pad2, num_syncs;
  uint64_t syncs, reserved[2];
};

struct drm_xe_user_extension {
  uint64_t next_extension;
  uint32_t name, pad;
};

struct drm_xe_ext_set_property {
  drm_xe_user_extension base;
  uint32_t property, pad;
  uint64_t value, reserved[2];
};

struct drm_xe_exec_queue_create {
  uint64_t extensions;
  uint16_t width, num_placements;
  uint32_t vm_id, flags, exec_queue_id;
  uint64_t instances, reserved[2];
};

struct drm_xe_exec_queue_destroy {
  uint32_t exec_queue_id, pad;
  uint64_t reserved[2];
};

struct drm_xe_exec_queue_get_property {
  uint64_t extensions;
  uint32_t exec_queue_id, property;
  uint64_t value, reserved[2];
};

struct drm_xe_sync {
  uint64_t extensions;
  uint32_t type, flags;
  uint64_t addr, timeline_value, reserved[2];
};

struct drm_xe_exec {
  uint64_t extensions;
  uint32_t exec_queue_id, num_syncs;
  uint64_t syncs, address;
  uint16_t num_batch_buffer, pad[3];
  uint64_t reserved[2];
};

struct drm_xe_wait_user_fence {
  uint64_t extensions, addr;
  uint16_t op, flags;
  uint32_t pad;
  uint64_t value, mask;
  int64_t timeout;
  uint32_t exec_queue_id, pad2;
  uint64_t reserved[2];
};

} // namespace card::xe
