#include "opencl.hpp"

#include "jit_cache.hpp"
#include "support.hpp"

#include <cpuid.h>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <memory>
#include <mutex>

namespace opencl {
namespace {

using namespace support;

void check(int32_t status, const char* call, Failure failure = Failure::call) {
  if (status != CL_SUCCESS)
    fail(failure, std::string(call) + " returned " + std::to_string(status));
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
      fail(Failure::unavailable,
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
    ZELIT_OPENCL_FUNCTIONS(RESOLVE)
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

  using OwnedProgram = std::unique_ptr<_cl_program, int32_t (*)(cl_program)>;

  OwnedProgram load(const Source& source) const {
    int32_t status;
    const char* code = source.code.data();
    const size_t size = source.code.size();
    cl_program program = source.isOpenClC
                             ? clCreateProgramWithSource(context, 1, &code, &size, &status)
                             : clCreateProgramWithIL(context, code, size, &status);
    check(status, source.isOpenClC ? "clCreateProgramWithSource" : "clCreateProgramWithIL",
          Failure::build);
    return {program, clReleaseProgram};
  }

  [[noreturn]] void buildFailed(const OwnedProgram& program) const {
    const std::string log =
        program ? infoText(clGetProgramBuildInfo, program.get(), device, CL_PROGRAM_BUILD_LOG) : "";
    fail(Failure::build, "the module doesn't build: " + log);
  }

  cl_program buildAlone(const Source& source) const {
    OwnedProgram program = load(source);
    if (!build(program.get(), source.options))
      buildFailed(program);
    return program.release();
  }

  cl_program buildLinked(const std::vector<Source>& sources) const {
    std::vector<OwnedProgram> owned;
    std::vector<cl_program> objects;
    for (const Source& source : sources) {
      cl_program object = objects.emplace_back(owned.emplace_back(load(source)).get());
      if (clCompileProgram(object, 1, &device, source.options.c_str(), 0, nullptr, nullptr, nullptr,
                           nullptr) != CL_SUCCESS)
        buildFailed(owned.back());
    }
    int32_t status;
    OwnedProgram linked(clLinkProgram(context, 1, &device, "", objects.size(), objects.data(),
                                      nullptr, nullptr, &status),
                        clReleaseProgram);
    if (status != CL_SUCCESS)
      buildFailed(linked);
    return linked.release();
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
};

// A launch's kernel, with the images and samplers that are made for it.
class Invocation {
public:
  Invocation(const Runtime& cl, cl_program program, const std::string& name) : cl_(cl) {
    int32_t status;
    kernel_ = cl.clCreateKernel(program, name.c_str(), &status);
    check(status, "clCreateKernel");
  }

  ~Invocation() {
    cl_.clReleaseKernel(kernel_);
    for (const BoundImage& image : images_)
      cl_.clReleaseMemObject(image.object);
    for (cl_sampler sampler : samplers_)
      cl_.clReleaseSampler(sampler);
  }

  void run(const Launch& launch) {
    for (size_t i = 0; i < launch.arguments.size(); ++i)
      check(setArgument(i, launch.arguments[i]), "clSetKernelArg");
    check(cl_.clEnqueueNDRangeKernel(cl_.queue, kernel_, 3, launch.offset.data(),
                                     launch.globalSize.data(), launch.groupSize.data(), 0, nullptr,
                                     nullptr),
          "clEnqueueNDRangeKernel");
    check(cl_.clFinish(cl_.queue), "clFinish");
    // OpenCL may have worked on a copy of the pixels.
    const size_t origin[3] = {};
    for (const BoundImage& image : images_)
      check(cl_.clEnqueueReadImage(cl_.queue, image.object, /*blocking=*/true, origin,
                                   image.extent.data(), 0, 0, image.pixels, 0, nullptr, nullptr),
            "clEnqueueReadImage");
  }

private:
  struct BoundImage {
    void* pixels;
    std::array<size_t, 3> extent;
    cl_mem object;
  };

  int32_t setArgument(uint32_t index, const Argument& argument) {
    using Kind = spirv::Parameter::Kind;
    if (argument.kind == Kind::value)
      return cl_.clSetKernelArg(kernel_, index, argument.bytes.size(), argument.bytes.data());
    uintptr_t word;
    std::memcpy(&word, argument.bytes.data(), sizeof word);
    void* const pointer = reinterpret_cast<void*>(word);
    if (argument.kind == Kind::local)
      return cl_.clSetKernelArg(kernel_, index, word ? word : 1, nullptr); // OpenCL refuses 0
    if (argument.kind == Kind::image)
      return cl_.clSetKernelArg(kernel_, index, sizeof(cl_mem),
                                &imageOver(pointer, argument.image));
    if (argument.kind == Kind::sampler)
      return cl_.clSetKernelArg(kernel_, index, sizeof(cl_sampler), &samplerFor(argument.sampling));
    return cl_.clSetKernelArgMemPointerINTEL(kernel_, index, pointer);
  }

  const cl_mem& imageOver(void* pixels, const ImageLayout& layout) {
    for (const BoundImage& image : images_)
      if (image.pixels == pixels)
        return image.object;
    const auto [width, height, depth] = layout.extent;
    const size_t layers = layout.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? height : depth;
    const cl_image_desc desc = {layout.type, width, height, depth, layers};
    int32_t status;
    cl_mem object =
        cl_.clCreateImage(cl_.context, CL_MEM_USE_HOST_PTR, &layout.format, &desc, pixels, &status);
    check(status, "clCreateImage");
    return images_.emplace_back(BoundImage{pixels, layout.extent, object}).object;
  }

  const cl_sampler& samplerFor(const Sampling& sampling) {
    int32_t status;
    cl_sampler sampler = cl_.clCreateSampler(cl_.context, sampling.normalized, sampling.addressing,
                                             sampling.filter, &status);
    check(status, "clCreateSampler");
    return samplers_.emplace_back(sampler);
  }

  const Runtime& cl_;
  cl_kernel kernel_;
  std::vector<BoundImage> images_;
  std::vector<cl_sampler> samplers_;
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
  const Runtime& operator*() const { return immortal<Runtime>(); }
  const Runtime* operator->() const { return &**this; }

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

Program::Program(const std::vector<Source>& sources) {
  const Session cl;
  if (cl.barred())
    fail(Failure::exiting, "the process is exiting");
  releaseDiscarded(cl);
  std::string key = cl->identity;
  for (const Source& source : sources)
    key += "\n" + source.options + '\0' + source.code;
  // Registered after each build, failed ones too, to run before the destructors of whatever that
  // build first made.
  struct BarAtExit {
    ~BarAtExit() { std::atexit(barRuntime); }
  } barAtExit;
  program_ = cl->buildCached(key, sources[0].options);
  if (!program_) {
    program_ = sources.size() == 1 ? cl->buildAlone(sources[0]) : cl->buildLinked(sources);
    jit_cache::store(key, cl->binaryOf(program_));
  }
}

Program::~Program() {
  Discarded& discarded = immortal<Discarded>();
  const std::lock_guard<std::mutex> held(discarded.mutex);
  discarded.programs.push_back(program_);
}

Global Program::global(const std::string& name) const {
  const Session cl;
  Global found;
  if (cl.barred() ||
      cl->clGetDeviceGlobalVariablePointerINTEL(cl->device, program_, name.c_str(), &found.size,
                                                &found.address) != CL_SUCCESS)
    return {};
  return found;
}

void Program::run(const Launch& launch) const {
  const Session cl;
  if (cl.barred()) // no refusal: a runtime that met a lost device in its teardown might abort
    return;
  Invocation(*cl, program_, launch.kernel).run(launch);
}

void addLayer(Launch& launch, const spirv::EntryPoint& entryPoint) {
  const size_t axis = launch.globalSize[2] > 1 ? 2 : launch.globalSize[1] > 1 ? 1 : 0;
  if (entryPoint.requiredGroupSize[axis] == 0)
    launch.groupSize[axis] = 1;
  launch.globalSize[axis] += launch.groupSize[axis];
}

void waitUntilIdle() {
  const Session cl;
}

} // namespace opencl
