// The little of the OpenCL API that the driver uses; the CPU runtime's package has no headers.
#pragma once

#include <cstddef>
#include <cstdint>

namespace refdev::opencl {

using cl_platform_id = struct _cl_platform_id*;
using cl_device_id = struct _cl_device_id*;
using cl_context = struct _cl_context*;
using cl_command_queue = struct _cl_command_queue*;
using cl_program = struct _cl_program*;
using cl_kernel = struct _cl_kernel*;

constexpr int32_t CL_SUCCESS = 0;
constexpr uint64_t CL_DEVICE_TYPE_CPU = 1 << 1;
constexpr uint32_t CL_DEVICE_NAME = 0x102B;
constexpr uint32_t CL_DRIVER_VERSION = 0x102D;
constexpr uint32_t CL_PROGRAM_BINARY_SIZES = 0x1165;
constexpr uint32_t CL_PROGRAM_BINARIES = 0x1166;
constexpr uint32_t CL_PROGRAM_BUILD_LOG = 0x1183;

// F(result, name, parameters...). Callbacks, properties and events, always null here, are void*.
#define REFDEV_OPENCL_FUNCTIONS(F)                                                                 \
  F(int32_t, clGetPlatformIDs, uint32_t, cl_platform_id*, uint32_t*)                               \
  F(int32_t, clGetDeviceIDs, cl_platform_id, uint64_t, uint32_t, cl_device_id*, uint32_t*)         \
  F(int32_t, clGetDeviceInfo, cl_device_id, uint32_t, size_t, void*, size_t*)                      \
  F(cl_context, clCreateContext, void*, uint32_t, const cl_device_id*, void*, void*, int32_t*)     \
  F(cl_command_queue, clCreateCommandQueueWithProperties, cl_context, cl_device_id, void*,         \
    int32_t*)                                                                                      \
  F(cl_program, clCreateProgramWithIL, cl_context, const void*, size_t, int32_t*)                  \
  F(cl_program, clCreateProgramWithBinary, cl_context, uint32_t, const cl_device_id*,              \
    const size_t*, const char**, int32_t*, int32_t*)                                               \
  F(int32_t, clBuildProgram, cl_program, uint32_t, const cl_device_id*, const char*, void*, void*) \
  F(int32_t, clGetProgramInfo, cl_program, uint32_t, size_t, void*, size_t*)                       \
  F(int32_t, clGetProgramBuildInfo, cl_program, cl_device_id, uint32_t, size_t, void*, size_t*)    \
  F(int32_t, clReleaseProgram, cl_program)                                                         \
  F(cl_kernel, clCreateKernel, cl_program, const char*, int32_t*)                                  \
  F(int32_t, clSetKernelArg, cl_kernel, uint32_t, size_t, const void*)                             \
  F(int32_t, clSetKernelArgMemPointerINTEL, cl_kernel, uint32_t, const void*)                      \
  F(int32_t, clReleaseKernel, cl_kernel)                                                           \
  F(int32_t, clEnqueueNDRangeKernel, cl_command_queue, cl_kernel, uint32_t, const size_t*,         \
    const size_t*, const size_t*, uint32_t, void*, void*)                                          \
  F(int32_t, clFinish, cl_command_queue)

struct Api {
#define DECLARE(result, name, ...) result (*name)(__VA_ARGS__) = nullptr;
  REFDEV_OPENCL_FUNCTIONS(DECLARE)
#undef DECLARE
};

} // namespace refdev::opencl
