// Address translation for kernels. A kernel's pointers are GPU addresses, wherever it got them.
// Each access asks a function, linked into the program, for the memory behind the address.
#pragma once

#include "address_space.hpp"
#include "opencl.hpp"

namespace card::mmu {

// ulong zelit_translate(ulong pointer, ulong index, ulong size, ulong mode): what to use in place
// of the pointer, for an access to the index-th element of that size.
constexpr char kTranslate[] = "zelit_translate";

enum Mode : uint32_t {
  kWrites = 1,
  kMayBeOwn = 2, // the pointer may be the CPU's, to private or local memory or a module's variable
};

// The function, in OpenCL C.
std::string source();

// Runs the kernel. If it touched an address that isn't mapped, a page fault follows. A program
// takes one launch at a time.
void run(const opencl::Program& program, opencl::Launch launch, const AddressSpace& space);

} // namespace card::mmu
