// A SYCL program that runs a kernel. Its argument can add one mistake.
#include <sycl/sycl.hpp>

#include <string>

int main(int, char** arguments) {
  const std::string mistake = arguments[1];
  const sycl::device device;
  sycl::queue queue(sycl::context(device), device);
  int* value = sycl::malloc_shared<int>(1, queue);
  queue.single_task([=] { *value = 7; }).wait();
  const bool isRight = *value == 7;
  sycl::free(value, queue);

  if (mistake == "lost-queue")
    new sycl::queue(queue);
  if (mistake == "native-command") // only a graph takes one
    queue.submit([](sycl::handler& handler) {
      handler.ext_codeplay_enqueue_native_command([](sycl::interop_handle) {});
    });
  queue.wait_and_throw();
  return isRight ? 0 : 1;
}
