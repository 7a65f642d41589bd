// Lets a program that DPC++ 2025 compiled register its kernels with the SYCL runtime of 2026.
//
// The compiler describes each device image in a table, from which 2026 dropped two pointers that
// nothing used. The linker's --wrap leads the program's two calls here, where they are taken out.
#include <cstdint>

namespace {

struct Head {
  uint16_t version;
  uint8_t kind, format;
  const char *target, *compile_options, *link_options;
};

struct Span {
  void *begin, *end;
};

struct Contents {
  Span binary, entries, property_sets;
};

struct OldImage {
  Head head;
  Span manifest;
  Contents contents;
};

struct Image {
  Head head;
  Contents contents;
};

struct Table {
  uint16_t version, count;
  void* images;
  Span host_entries;
};

// The runtime keeps pointers into it until exit, so it is never freed.
Table* converted(const Table& old) {
  auto* images = new Image[old.count];
  for (uint16_t index = 0; index < old.count; ++index) {
    const OldImage& image = static_cast<const OldImage*>(old.images)[index];
    images[index] = {image.head, image.contents};
  }
  return new Table{old.version, old.count, images, old.host_entries};
}

Table* table; // a program has one

} // namespace

extern "C" {

void __real___sycl_register_lib(Table*);
void __real___sycl_unregister_lib(Table*);

void __wrap___sycl_register_lib(const Table* old) {
  __real___sycl_register_lib(table = converted(*old));
}

void __wrap___sycl_unregister_lib(const Table*) {
  __real___sycl_unregister_lib(table);
}
}
