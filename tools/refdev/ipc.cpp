// IPC memory. An exported allocation's pages are a file, and its handle names a descriptor of that.
#include "context.hpp"
#include "device.hpp"
#include "faults.hpp"
#include "lock.hpp"
#include "memory.hpp"

#include <cstring>
#include <fcntl.h>
#include <map>
#include <sys/stat.h>
#include <unistd.h>

namespace refdev {
namespace {

struct IpcData {
  // As with Intel's driver, an importer may put its own copy of the descriptor here. SYCL does.
  int descriptor;
  int issued; // as the exporter knows it
  pid_t exporter;
  ze_memory_type_t type;
  uint64_t inode;
  uint64_t size;
  const void* address; // in the exporter

  static IpcData of(const ze_ipc_mem_handle_t& handle) {
    static_assert(sizeof(IpcData) <= sizeof handle);
    IpcData data;
    std::memcpy(&data, &handle, sizeof data);
    return data;
  }
};

struct Export {
  std::weak_ptr<pages::File> file; // gone once the allocation is freed
  unsigned handles = 0;            // that have not been put back
};

using Exports = std::map<uint64_t, Export>; // by inode

std::shared_ptr<pages::File> openExported(const IpcData& data) {
  const bool isLocal = data.descriptor != data.issued;
  const std::string path = "/proc/" + (isLocal ? "self" : std::to_string(data.exporter)) + "/fd/" +
                           std::to_string(data.descriptor);
  // A stale number may stand for anything, so it is looked at before it is opened.
  struct stat status;
  if (stat(path.c_str(), &status) != 0 || status.st_ino != data.inode)
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "the handle's memory or its process is gone");
  const int descriptor = open(path.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0)
    refuse(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY, path + ": " + std::strerror(errno));
  return std::make_shared<pages::File>(descriptor);
}

} // namespace

ze_result_t zeMemGetIpcHandle(ze_context_handle_t context, const void* pointer,
                              ze_ipc_mem_handle_t* out) {
  required(out) = {};
  Allocation& allocation = allocationAt(context, pointer);
  const ze_memory_type_t type = allocation.origin().type;
  if (type == ZE_MEMORY_TYPE_SHARED)
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "shared memory can't be exported");
  const auto file = allocation.share();
  if (!file)
    return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
  Export& exported = immortal<Exports>()[file->inode()];
  exported = {file, exported.handles + 1};
  const int number = file->descriptor;
  const IpcData data = {number, number, getpid(), type, file->inode(), allocation.size(), pointer};
  std::memcpy(out, &data, sizeof data);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeMemPutIpcHandle(ze_context_handle_t context, ze_ipc_mem_handle_t handle) {
  lookUp<Context>(context);
  Exports& exports = immortal<Exports>();
  const auto found = exports.find(IpcData::of(handle).inode);
  if (found == exports.end() || found->second.file.expired())
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "the handle was put back, or its memory freed");
  if (--found->second.handles == 0)
    exports.erase(found);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeMemOpenIpcHandle(ze_context_handle_t context, ze_device_handle_t deviceHandle,
                               ze_ipc_mem_handle_t handle, uint32_t, void** out) {
  const IpcData data = IpcData::of(handle);
  const Device* device = lookUp<Device>(deviceHandle).get();
  const Allocation::Origin origin = {data.type, lookUp<Context>(context).get(),
                                     data.type == ZE_MEMORY_TYPE_DEVICE ? device : nullptr,
                                     Allocation::Source::opened};
  required(out);
  auto file = openExported(data);
  plantedFault().onOpenIpc(data.address, file);
  Allocation* mapping = Allocation::create(origin, data.size, pageSizeOn(origin.device));
  if (!mapping)
    return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
  mapping->attach(*file);
  *out = mapping->base();
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeMemCloseIpcHandle(ze_context_handle_t context, const void* pointer) {
  allocationAt(context, pointer, Allocation::Source::opened).free();
  return ZE_RESULT_SUCCESS;
}

} // namespace refdev
