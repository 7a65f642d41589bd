#include "driver_image.hpp"

#include <atomic>
#include <dlfcn.h>
#include <link.h>

namespace card::driver_image {
namespace {

std::atomic<const Image*> theDriver;

bool contains(const Image& image, const void* code) {
  for (const std::string_view segment : image.segments)
    if (code >= segment.data() && code < segment.data() + segment.size())
      return true;
  return false;
}

Image imageAround(const void* code) {
  struct Search {
    const void* code;
    Image found;
  } search = {code, {}};
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t, void* context) {
        Image image = {library->dlpi_name, {}};
        for (auto* part = library->dlpi_phdr; part < library->dlpi_phdr + library->dlpi_phnum;
             ++part)
          if (part->p_type == PT_LOAD && part->p_flags & PF_R)
            image.segments.emplace_back(
                reinterpret_cast<const char*>(library->dlpi_addr + part->p_vaddr), part->p_filesz);
        Search& search = *static_cast<Search*>(context);
        if (!contains(image, search.code))
          return 0;
        search.found = image;
        return 1;
      },
      &search);
  return search.found;
}

} // namespace

void noticeCaller(const void* code) {
  if (holds(code))
    return;
  const Image image = imageAround(code);
  // The handle is never closed, so the kernels that the library embeds stay where they are.
  void* library = dlopen(image.path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (library && contains(image, dlsym(library, "zeGetGlobalProcAddrTable")))
    theDriver = new Image(image);
}

bool holds(const void* code) {
  const Image* image = theDriver;
  return image && contains(*image, code);
}

const Image* get() {
  return theDriver;
}

} // namespace card::driver_image
