#include "opencl.hpp"

#include "diagnostics.hpp"
#include "jit_cache.hpp"
#include "lock.hpp"

#include <cpuid.h>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <mutex>

namespace refdev::opencl {
namespace {

void check(int32_t status, const char* call, ze_result_t result = ZE_RESULT_ERROR_UNKNOWN) {
  if (status != CL_SUCCESS)
    refuse(result, std::string(call) + " returned " + std::to_string(status));
}

// Text from a clGet*Info function, given its leading arguments.
template <class Query, class... Subject> std::string infoText(Query query, Subject... subject) {
  size_t size = 0;
  query(subject..., 0, nullptr, &size);
  std::string text(size, '\0');
  query(subject..., size, text.data(), nullptr);
  return text.c_str();
}

// The model and the instruction sets, which a virtual machine may mask under one CPU name.
std::string cpuSignature() {
  unsigned model = 0, features[5] = {}, unused;
  __get_cpuid(1, &model, &unused, &features[0], &features[1]);
  __get_cpuid_count(7, 0, &unused, &features[2], &features[3], &features[4]);
  std::string signature = std::to_string(model);
  for (const unsigned bits : features)
    signature += " " + std::to_string(bits);
  return signature + " " + environment("CL_CONFIG_CPU_TARGET_ARCH");
}

struct Runtime : Api {
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  std::string identity; // all that a compiled program depends on, but for its source

  Runtime() {
    loadLibrary();
    cl_platform_id platform;
    check(clGetPlatformIDs(1, &platform, nullptr), "clGetPlatformIDs");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr), "clGetDeviceIDs");
    int32_t status;
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    check(status, "clCreateContext");
    queue = clCreateCommandQueueWithProperties(context, device, nullptr, &status);
    check(status, "clCreateCommandQueueWithProperties");
    identity = infoText(clGetDeviceInfo, device, CL_DRIVER_VERSION) + "\n" +
               infoText(clGetDeviceInfo, device, CL_DEVICE_NAME) + "\n" + cpuSignature();
  }

  void loadLibrary() {
    const auto unavailable = [](const std::string& why) {
      refuse(ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE,
             "ZELIT_REFDEV_OPENCL must name Intel's OpenCL CPU runtime, libintelocl.so: " + why);
    };
    const std::string path = environment("ZELIT_REFDEV_OPENCL");
    if (path.empty())
      unavailable("it is not set");
    // An older stack's TBB, earlier in the search path, lacks functions that this runtime needs.
    dlopen((path.substr(0, path.rfind('/') + 1) + "libtbb.so.12").c_str(), RTLD_LAZY | RTLD_LOCAL);
    void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (!library)
      unavailable(dlerror());
#define RESOLVE(result, name, ...)                                                                 \
  if (!(name = reinterpret_cast<decltype(name)>(dlsym(library, #name))))                           \
    unavailable(path + " has no " #name);
    REFDEV_OPENCL_FUNCTIONS(RESOLVE)
#undef RESOLVE
  }

  // Null if there is no usable entry.
  cl_program buildCached(const std::string& key, const std::string& options) const {
    const std::string binary = jit_cache::load(key);
    if (binary.empty())
      return nullptr;
    const char* data = binary.data();
    const size_t size = binary.size();
    cl_program program =
        clCreateProgramWithBinary(context, 1, &device, &size, &data, nullptr, nullptr);
    if (!program || build(program, options))
      return program;
    clReleaseProgram(program);
    return nullptr;
  }

  cl_program buildSpirv(const std::string& spirv, const std::string& options) const {
    int32_t status;
    cl_program program = clCreateProgramWithIL(context, spirv.data(), spirv.size(), &status);
    check(status, "clCreateProgramWithIL", ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
    if (build(program, options))
      return program;
    const std::string log = infoText(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
    clReleaseProgram(program);
    refuse(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE, "the module doesn't build: " + log);
  }

  bool build(cl_program program, const std::string& options) const {
    return clBuildProgram(program, 1, &device, options.c_str(), nullptr, nullptr) == CL_SUCCESS;
  }

  // Empty if the runtime won't give it.
  std::string binaryOf(cl_program program) const {
    size_t size = 0;
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
    std::string binary(size, '\0');
    char* data = binary.data();
    const int32_t status =
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof data, &data, nullptr);
    return status == CL_SUCCESS ? binary : "";
  }

  int32_t setArgument(cl_kernel kernel, uint32_t index, const Argument& argument) const {
    if (argument.kind == spirv::Parameter::Kind::value)
      return clSetKernelArg(kernel, index, argument.bytes.size(), argument.bytes.data());
    uintptr_t word;
    std::memcpy(&word, argument.bytes.data(), sizeof word);
    if (argument.kind == spirv::Parameter::Kind::local)
      return clSetKernelArg(kernel, index, word ? word : 1, nullptr); // OpenCL refuses 0
    return clSetKernelArgMemPointerINTEL(kernel, index, reinterpret_cast<void*>(word));
  }
};

// The runtime tears itself down at exit, before SYCL has made its last calls to the driver. So each
// use holds `gate`, and an exit handler that runs first waits for it, and bars later uses.
struct ExitGuard {
  std::mutex gate;
  bool exiting = false;
};

void barRuntime() {
  const std::lock_guard<std::mutex> held(immortal<ExitGuard>().gate);
  immortal<ExitGuard>().exiting = true;
}

// Sole use of the runtime, for a scope.
class Session {
public:
  Session() : held_(immortal<ExitGuard>().gate) {}

  bool barred() const { return immortal<ExitGuard>().exiting; }
  const Runtime* operator->() const { return &immortal<Runtime>(); }

private:
  std::lock_guard<std::mutex> held_;
};

// Programs whose owners are gone. Their owners hold the driver's lock and can't wait for a kernel
// to finish, so the next session releases them.
struct Discarded {
  std::mutex mutex;
  std::vector<cl_program> programs;
};

void releaseDiscarded(const Session& cl) {
  Discarded& discarded = immortal<Discarded>();
  const std::lock_guard<std::mutex> held(discarded.mutex);
  for (cl_program program : discarded.programs)
    cl->clReleaseProgram(program);
  discarded.programs.clear();
}

} // namespace

Program::Program(const std::string& spirv, const std::string& options) {
  const Session cl;
  if (cl.barred())
    refuse(ZE_RESULT_ERROR_UNINITIALIZED, "the process is exiting");
  releaseDiscarded(cl);
  const std::string key = cl->identity + "\n" + options + '\0' + spirv;
  program_ = cl->buildCached(key, options);
  if (!program_) {
    program_ = cl->buildSpirv(spirv, options);
    jit_cache::store(key, cl->binaryOf(program_));
  }
  // Registered after each build, to run before the destructors of whatever that build first made.
  std::atexit(barRuntime);
}

Program::~Program() {
  Discarded& discarded = immortal<Discarded>();
  const std::lock_guard<std::mutex> held(discarded.mutex);
  discarded.programs.push_back(program_);
}

void Program::run(const Launch& launch) const {
  const Session cl;
  if (cl.barred()) // no refusal: a runtime that met a lost device in its teardown might abort
    return;
  int32_t status;
  cl_kernel kernel = cl->clCreateKernel(program_, launch.kernel.c_str(), &status);
  check(status, "clCreateKernel");
  const char* call = "clSetKernelArg";
  for (size_t i = 0; i < launch.arguments.size() && status == CL_SUCCESS; ++i)
    status = cl->setArgument(kernel, i, launch.arguments[i]);
  if (status == CL_SUCCESS) {
    call = "clEnqueueNDRangeKernel";
    status = cl->clEnqueueNDRangeKernel(cl->queue, kernel, 3, launch.offset.data(),
                                        launch.globalSize.data(), launch.groupSize.data(), 0,
                                        nullptr, nullptr);
  }
  const int32_t finished = cl->clFinish(cl->queue);
  cl->clReleaseKernel(kernel);
  check(status, call);
  check(finished, "clFinish");
}

} // namespace refdev::opencl
