// The little of the OpenCL API that the runner uses; the CPU runtime's package has no headers.
#pragma once

#include <cstddef>
#include <cstdint>

namespace opencl {

using cl_platform_id = struct _cl_platform_id*;
using cl_device_id = struct _cl_device_id*;
using cl_context = struct _cl_context*;
using cl_command_queue = struct _cl_command_queue*;
using cl_program = struct _cl_program*;
using cl_kernel = struct _cl_kernel*;
using cl_mem = struct _cl_mem*;
using cl_sampler = struct _cl_sampler*;

constexpr int32_t CL_SUCCESS = 0;
constexpr uint64_t CL_DEVICE_TYPE_CPU = 1 << 1;
constexpr uint32_t CL_DEVICE_NAME = 0x102B;
constexpr uint32_t CL_DRIVER_VERSION = 0x102D;
constexpr uint32_t CL_PROGRAM_BINARY_SIZES = 0x1165;
constexpr uint32_t CL_PROGRAM_BINARIES = 0x1166;
constexpr uint32_t CL_PROGRAM_BUILD_LOG = 0x1183;

constexpr uint64_t CL_MEM_USE_HOST_PTR = 1 << 3;
constexpr uint32_t CL_R = 0x10B0;
constexpr uint32_t CL_RG = 0x10B2;
constexpr uint32_t CL_RGBA = 0x10B5;
constexpr uint32_t CL_SNORM_INT8 = 0x10D0;
constexpr uint32_t CL_SNORM_INT16 = 0x10D1;
constexpr uint32_t CL_UNORM_INT8 = 0x10D2;
constexpr uint32_t CL_UNORM_INT16 = 0x10D3;
constexpr uint32_t CL_SIGNED_INT8 = 0x10D7;
constexpr uint32_t CL_SIGNED_INT16 = 0x10D8;
constexpr uint32_t CL_SIGNED_INT32 = 0x10D9;
constexpr uint32_t CL_UNSIGNED_INT8 = 0x10DA;
constexpr uint32_t CL_UNSIGNED_INT16 = 0x10DB;
constexpr uint32_t CL_UNSIGNED_INT32 = 0x10DC;
constexpr uint32_t CL_HALF_FLOAT = 0x10DD;
constexpr uint32_t CL_FLOAT = 0x10DE;
constexpr uint32_t CL_MEM_OBJECT_IMAGE2D = 0x10F1;
constexpr uint32_t CL_MEM_OBJECT_IMAGE3D = 0x10F2;
constexpr uint32_t CL_MEM_OBJECT_IMAGE2D_ARRAY = 0x10F3;
constexpr uint32_t CL_MEM_OBJECT_IMAGE1D = 0x10F4;
constexpr uint32_t CL_MEM_OBJECT_IMAGE1D_ARRAY = 0x10F5;
constexpr uint32_t CL_ADDRESS_NONE = 0x1130;
constexpr uint32_t CL_ADDRESS_CLAMP_TO_EDGE = 0x1131;
constexpr uint32_t CL_ADDRESS_CLAMP = 0x1132;
constexpr uint32_t CL_ADDRESS_REPEAT = 0x1133;
constexpr uint32_t CL_ADDRESS_MIRRORED_REPEAT = 0x1134;
constexpr uint32_t CL_FILTER_NEAREST = 0x1140;
constexpr uint32_t CL_FILTER_LINEAR = 0x1141;

struct cl_image_format {
  uint32_t order, type;
};

struct cl_image_desc {
  uint32_t type;
  size_t width, height, depth, arraySize;
  size_t rowPitch = 0, slicePitch = 0;
  uint32_t mipLevels = 0, samples = 0;
  cl_mem buffer = nullptr;
};

// F(result, name, parameters...). Callbacks, properties and events, always null here, are void*.
#define ZELIT_OPENCL_FUNCTIONS(F)                                                                  \
  F(int32_t, clGetPlatformIDs, uint32_t, cl_platform_id*, uint32_t*)                               \
  F(int32_t, clGetDeviceIDs, cl_platform_id, uint64_t, uint32_t, cl_device_id*, uint32_t*)         \
  F(int32_t, clGetDeviceInfo, cl_device_id, uint32_t, size_t, void*, size_t*)                      \
  F(cl_context, clCreateContext, void*, uint32_t, const cl_device_id*, void*, void*, int32_t*)     \
  F(cl_command_queue, clCreateCommandQueueWithProperties, cl_context, cl_device_id, void*,         \
    int32_t*)                                                                                      \
  F(cl_program, clCreateProgramWithIL, cl_context, const void*, size_t, int32_t*)                  \
  F(cl_program, clCreateProgramWithSource, cl_context, uint32_t, const char**, const size_t*,      \
    int32_t*)                                                                                      \
  F(cl_program, clCreateProgramWithBinary, cl_context, uint32_t, const cl_device_id*,              \
    const size_t*, const char**, int32_t*, int32_t*)                                               \
  F(int32_t, clBuildProgram, cl_program, uint32_t, const cl_device_id*, const char*, void*, void*) \
  F(int32_t, clCompileProgram, cl_program, uint32_t, const cl_device_id*, const char*, uint32_t,   \
    void*, void*, void*, void*)                                                                    \
  F(cl_program, clLinkProgram, cl_context, uint32_t, const cl_device_id*, const char*, uint32_t,   \
    const cl_program*, void*, void*, int32_t*)                                                     \
  F(int32_t, clGetDeviceGlobalVariablePointerINTEL, cl_device_id, cl_program, const char*,         \
    size_t*, void**)                                                                               \
  F(int32_t, clGetProgramInfo, cl_program, uint32_t, size_t, void*, size_t*)                       \
  F(int32_t, clGetProgramBuildInfo, cl_program, cl_device_id, uint32_t, size_t, void*, size_t*)    \
  F(int32_t, clReleaseProgram, cl_program)                                                         \
  F(cl_kernel, clCreateKernel, cl_program, const char*, int32_t*)                                  \
  F(int32_t, clSetKernelArg, cl_kernel, uint32_t, size_t, const void*)                             \
  F(int32_t, clSetKernelArgMemPointerINTEL, cl_kernel, uint32_t, const void*)                      \
  F(int32_t, clReleaseKernel, cl_kernel)                                                           \
  F(int32_t, clEnqueueNDRangeKernel, cl_command_queue, cl_kernel, uint32_t, const size_t*,         \
    const size_t*, const size_t*, uint32_t, void*, void*)                                          \
  F(cl_mem, clCreateImage, cl_context, uint64_t, const cl_image_format*, const cl_image_desc*,     \
    void*, int32_t*)                                                                               \
  F(int32_t, clEnqueueReadImage, cl_command_queue, cl_mem, uint32_t, const size_t*, const size_t*, \
    size_t, size_t, void*, uint32_t, void*, void*)                                                 \
  F(int32_t, clReleaseMemObject, cl_mem)                                                           \
  F(cl_sampler, clCreateSampler, cl_context, uint32_t, uint32_t, uint32_t, int32_t*)               \
  F(int32_t, clReleaseSampler, cl_sampler)                                                         \
  F(int32_t, clFinish, cl_command_queue)

struct Api {
#define DECLARE(result, name, ...) result (*name)(__VA_ARGS__) = nullptr;
  ZELIT_OPENCL_FUNCTIONS(DECLARE)
#undef DECLARE
};

} // namespace opencl
