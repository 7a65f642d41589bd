// Device globals. They have a program to themselves because the compiler puts them in each of a
// program's images, and the runtime then copies to one that the kernel doesn't use.
#include "program.hpp"

namespace experimental = sycl::ext::oneapi::experimental;

experimental::device_global<int> counter;
experimental::device_global<int,
                            decltype(experimental::properties(experimental::device_image_scope))>
    imageCounter;

Values globals(sycl::queue& queue) {
  Values values = {10, 20};
  queue.copy(&values[0], counter).wait();
  queue.copy(&values[1], imageCounter).wait();
  for (int i = 0; i < 2; ++i)
    queue.single_task([] { counter.get() += 1, imageCounter.get() += 2; }).wait();
  queue.copy(counter, &values[0]).wait();
  queue.copy(imageCounter, &values[1]).wait();
  return values;
}

int main(int, char** arguments) {
  run({{"globals", globals}}, arguments + 1);
}
