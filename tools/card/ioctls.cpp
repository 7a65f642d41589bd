#include "ioctls.hpp"

#include "doorbell.hpp"
#include "exec_queue.hpp"
#include "faults.hpp"
#include "queries.hpp"
#include "report.hpp"
#include "shortage.hpp"

#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

namespace card {
namespace {

using namespace xe;

// An mmap offset is this bit and an object's handle, in pages. Handle 0 is the PCI barrier.
constexpr uint64_t kMmapBit = uint64_t{1} << 52, kPage = 4 * KiB;

// The objects of one kind that have a number.
template <class T> class Table {
public:
  // An object that is there already keeps its number.
  uint32_t add(const std::shared_ptr<T>& item) {
    const std::lock_guard<std::mutex> held(mutex_);
    const auto [entry, isNew] = ids_.emplace(item.get(), last_ + 1);
    if (isNew)
      items_[++last_] = item;
    return entry->second;
  }

  std::shared_ptr<T> get(uint32_t id) const {
    const std::lock_guard<std::mutex> held(mutex_);
    const auto entry = items_.find(id);
    if (entry == items_.end())
      throw Errno{ENOENT};
    return entry->second;
  }

  std::shared_ptr<T> remove(uint32_t id) {
    const std::shared_ptr<T> item = get(id);
    const std::lock_guard<std::mutex> held(mutex_);
    items_.erase(id);
    ids_.erase(item.get());
    return item;
  }

private:
  mutable std::mutex mutex_;
  std::map<uint32_t, std::shared_ptr<T>> items_;
  std::map<const T*, uint32_t> ids_;
  uint32_t last_ = 0;
};

// What this process has on one card, through however many descriptors.
struct Card {
  const Preset& preset = selectedPreset();
  uint32_t index = 0;
  Table<BufferObject> objects;
  Table<AddressSpace> spaces;
  Table<ExecQueue> queues;
};

struct Machine {
  std::vector<Card> cards = std::vector<Card>(selectedPreset().cards);

  Machine() {
    for (uint32_t i = 0; i < cards.size(); ++i)
      cards[i].index = i;
    // Each buffer object takes a descriptor.
    if (rlimit files; getrlimit(RLIMIT_NOFILE, &files) == 0) {
      files.rlim_cur = files.rlim_max;
      setrlimit(RLIMIT_NOFILE, &files);
    }
  }
};

template <class T> T* userPointer(uint64_t address) {
  return reinterpret_cast<T*>(address);
}

std::vector<UserFence> fencesIn(uint64_t syncs, uint32_t count) {
  std::vector<UserFence> fences;
  for (const auto* sync = userPointer<drm_xe_sync>(syncs); fences.size() < count; ++sync) {
    if (sync->type != DRM_XE_SYNC_TYPE_USER_FENCE)
      unknown("a sync of type " + std::to_string(sync->type));
    fences.push_back({sync->addr, sync->timeline_value});
  }
  return fences;
}

void version(Card&, drm_version& version) {
  version.version_major = version.version_minor = 1;
  version.version_patchlevel = version.date_len = version.desc_len = 0;
  if (version.name)
    std::memcpy(version.name, "xe", std::min<uint64_t>(version.name_len, 2));
  version.name_len = 2;
}

void deviceQuery(Card& card, drm_xe_device_query& query) {
  answerQuery(card.preset.model, card.index, query);
}

void gemCreate(Card& card, drm_xe_gem_create& create) {
  if (create.extensions)
    unknown("an extension of GEM_CREATE");
  const uint64_t vram = card.preset.model.vram;
  const bool inVram = create.placement & 1 << kVramRegion;
  if (create.size == 0 || create.size % kPage != 0 || create.placement == 0 || (inVram && !vram))
    throw Errno{EINVAL};
  if (support::allocationFails(create.size) ||
      (inVram && create.size > vram - BufferObject::vramUsed(card.index)))
    throw Errno{ENOMEM};
  create.handle = card.objects.add(
      BufferObject::create(create.size, inVram ? std::optional(card.index) : std::nullopt));
}

void gemClose(Card& card, drm_gem_close& request) {
  card.objects.remove(request.handle);
}

void gemMmapOffset(Card& card, drm_xe_gem_mmap_offset& request) {
  if (!(request.flags & DRM_XE_MMAP_OFFSET_FLAG_PCI_BARRIER))
    card.objects.get(request.handle);
  else if (!card.preset.model.vram || request.handle)
    throw Errno{EINVAL};
  request.offset = kMmapBit | request.handle * kPage;
}

void primeExport(Card& card, drm_prime_handle& prime) {
  const int command = prime.flags & O_CLOEXEC ? F_DUPFD_CLOEXEC : F_DUPFD;
  if ((prime.fd = fcntl(card.objects.get(prime.handle)->file, command, 0)) < 0)
    throw Errno{errno};
}

void primeImport(Card& card, drm_prime_handle& prime) {
  prime.handle = card.objects.add(BufferObject::import(prime.fd));
}

void vmCreate(Card& card, drm_xe_vm_create& create) {
  create.vm_id = card.spaces.add(std::make_shared<AddressSpace>());
}

void vmDestroy(Card& card, drm_xe_vm_destroy& request) {
  card.spaces.remove(request.vm_id);
}

bool refuses(const Card& card, const BufferObject& object) {
  const bool isPeers = object.home && *object.home != card.index;
  return isPeers && (!card.preset.peers || (card.index == 0 && isPlanted(Fault::peerResidency)));
}

void bindOne(Card& card, AddressSpace& space, const drm_xe_vm_bind_op& bind) {
  constexpr uint32_t kKnown =
      DRM_XE_VM_BIND_FLAG_READONLY | DRM_XE_VM_BIND_FLAG_IMMEDIATE | DRM_XE_VM_BIND_FLAG_DUMPABLE;
  if (bind.flags & DRM_XE_VM_BIND_FLAG_DECOMPRESS) // the driver tries it, to see if it is there
    throw Errno{EINVAL};
  if (bind.flags & ~kKnown)
    unknown("the VM_BIND flags " + hex(bind.flags & ~kKnown));
  if (bind.range == 0 || (bind.addr | bind.range | bind.obj_offset) % kPage != 0 ||
      bind.addr > kAddressMask)
    throw Errno{EINVAL};
  const bool writable = !(bind.flags & DRM_XE_VM_BIND_FLAG_READONLY);
  switch (bind.op) {
  case DRM_XE_VM_BIND_OP_MAP: {
    const auto object = card.objects.get(bind.obj);
    if (bind.range > object->size || bind.obj_offset > object->size - bind.range ||
        refuses(card, *object))
      throw Errno{EINVAL};
    return space.map({bind.addr, bind.range, object->memory + bind.obj_offset, writable, object});
  }
  case DRM_XE_VM_BIND_OP_MAP_USERPTR:
    if (msync(userPointer<char>(bind.obj_offset), bind.range, MS_ASYNC) != 0) // not all mapped
      throw Errno{EFAULT};
    return space.map({bind.addr, bind.range, userPointer<char>(bind.obj_offset), writable, {}});
  case DRM_XE_VM_BIND_OP_UNMAP:
    return space.unmap(bind.addr, bind.range);
  case DRM_XE_VM_BIND_OP_PREFETCH:
    return;
  }
  unknown("VM_BIND operation " + std::to_string(bind.op));
}

void vmBind(Card& card, drm_xe_vm_bind& request) {
  const auto space = card.spaces.get(request.vm_id);
  const std::vector<UserFence> fences = fencesIn(request.syncs, request.num_syncs);
  const auto* binds = request.num_binds > 1
                          ? userPointer<drm_xe_vm_bind_op>(request.bind.extensions)
                          : &request.bind;
  for (uint32_t i = 0; i < request.num_binds; ++i)
    bindOne(card, *space, binds[i]);
  for (const UserFence& fence : fences) // at a CPU address, unlike an exec's
    __atomic_store_n(userPointer<uint64_t>(fence.address), fence.value, __ATOMIC_RELEASE);
}

void execQueueCreate(Card& card, drm_xe_exec_queue_create& create) {
  for (uint64_t next = create.extensions; next;) {
    const auto& extension = *userPointer<drm_xe_ext_set_property>(next);
    if (extension.property != DRM_XE_EXEC_QUEUE_SET_PROPERTY_PRIORITY &&
        extension.property != DRM_XE_EXEC_QUEUE_SET_PROPERTY_TIMESLICE)
      unknown("exec queue property " + std::to_string(extension.property));
    next = extension.base.next_extension;
  }
  create.exec_queue_id =
      card.queues.add(std::make_shared<ExecQueue>(card.spaces.get(create.vm_id)));
}

void execQueueDestroy(Card& card, drm_xe_exec_queue_destroy& request) {
  card.queues.remove(request.exec_queue_id)->close();
}

void execQueueGetProperty(Card& card, drm_xe_exec_queue_get_property& request) {
  if (request.property != DRM_XE_EXEC_QUEUE_GET_PROPERTY_BAN)
    unknown("exec queue property " + std::to_string(request.property));
  request.value = card.queues.get(request.exec_queue_id)->isBanned();
}

void exec(Card& card, drm_xe_exec& request) {
  if (request.num_batch_buffer != 1)
    unknown("an EXEC of " + std::to_string(request.num_batch_buffer) + " batch buffers");
  card.queues.get(request.exec_queue_id)
      ->submit({request.address, fencesIn(request.syncs, request.num_syncs)});
}

void waitUserFence(Card& card, drm_xe_wait_user_fence& wait) {
  if (wait.flags || wait.op > DRM_XE_UFENCE_WAIT_OP_LTE)
    unknown("a WAIT_USER_FENCE with operation " + std::to_string(wait.op) + " and flags " +
            hex(wait.flags));
  const auto queue = wait.exec_queue_id ? card.queues.get(wait.exec_queue_id) : nullptr;
  const auto reached = [&] {
    const uint64_t seen =
        __atomic_load_n(userPointer<uint64_t>(wait.addr), __ATOMIC_ACQUIRE) & wait.mask;
    const uint64_t wanted = wait.value & wait.mask;
    const bool byOperation[] = {seen == wanted, seen != wanted, seen > wanted,
                                seen >= wanted, seen < wanted,  seen <= wanted};
    return byOperation[wait.op];
  };
  if (reached())
    return;
  doorbell::ring(); // the driver may just have fed a ring
  const auto timeout =
      wait.timeout < 0 ? doorbell::Duration::max() : doorbell::Duration(wait.timeout);
  const auto banned = [&] { return queue && queue->isBanned(); };
  if (!doorbell::waitUntil([&] { return reached() || banned(); }, timeout))
    throw Errno{ETIME};
  if (banned() && !reached())
    throw Errno{EIO};
}

struct Ioctl {
  uint32_t request;
  void (*answer)(Card&, void*);
};

template <class Argument> Argument argumentOf(void (*)(Card&, Argument&));

template <auto answer> constexpr Ioctl row(uint32_t request) {
  return {request, [](Card& card, void* argument) {
            answer(card, *static_cast<decltype(argumentOf(answer))*>(argument));
          }};
}

constexpr Ioctl kIoctls[] = {
    row<version>(DRM_IOCTL_VERSION),
    row<gemClose>(DRM_IOCTL_GEM_CLOSE),
    row<primeExport>(DRM_IOCTL_PRIME_HANDLE_TO_FD),
    row<primeImport>(DRM_IOCTL_PRIME_FD_TO_HANDLE),
    row<deviceQuery>(DRM_IOCTL_XE_DEVICE_QUERY),
    row<gemCreate>(DRM_IOCTL_XE_GEM_CREATE),
    row<gemMmapOffset>(DRM_IOCTL_XE_GEM_MMAP_OFFSET),
    row<vmCreate>(DRM_IOCTL_XE_VM_CREATE),
    row<vmDestroy>(DRM_IOCTL_XE_VM_DESTROY),
    row<vmBind>(DRM_IOCTL_XE_VM_BIND),
    row<execQueueCreate>(DRM_IOCTL_XE_EXEC_QUEUE_CREATE),
    row<execQueueDestroy>(DRM_IOCTL_XE_EXEC_QUEUE_DESTROY),
    row<execQueueGetProperty>(DRM_IOCTL_XE_EXEC_QUEUE_GET_PROPERTY),
    row<exec>(DRM_IOCTL_XE_EXEC),
    row<waitUserFence>(DRM_IOCTL_XE_WAIT_USER_FENCE),
};

} // namespace

int answerIoctl(uint32_t card, uint32_t request, void* argument) {
  try {
    for (const Ioctl& known : kIoctls) {
      if (known.request == request) {
        known.answer(immortal<Machine>().cards[card], argument);
        return 0;
      }
    }
    unknown("ioctl " + hex(request));
  } catch (const Errno& error) {
    return error.code;
  } catch (const Stop& stop) {
    report(stop);
    return EINVAL;
  }
}

bool isMmapOffset(uint64_t offset) {
  return offset & kMmapBit;
}

void* answerMmap(uint32_t card, void* address, size_t size, int protection, int flags,
                 uint64_t offset) {
  const uint32_t handle = (offset & ~kMmapBit) / kPage;
  if (handle == 0)
    return mmap(address, size, protection, flags | MAP_ANONYMOUS, -1, 0);
  try {
    const auto object = immortal<Machine>().cards[card].objects.get(handle);
    if (size <= object->size)
      return mmap(address, size, protection, flags, object->file, 0);
  } catch (const Errno&) {
  }
  errno = EINVAL;
  return MAP_FAILED;
}

} // namespace card
