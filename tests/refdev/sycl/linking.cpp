// A SYCL program whose device code is linked as it runs.
#include "program.hpp"

#include <cassert>
#include <complex>

SYCL_EXTERNAL int triple(int value); // in library.cpp

Values external(sycl::queue& queue) {
  return onBuffer(queue, 4, [](sycl::handler& handler, auto data) {
    handler.parallel_for(4, [=](sycl::id<1> i) { data[i] = triple(data[i]); });
  });
}

Values linked(sycl::queue& queue) {
  const auto compiled = [&](sycl::kernel_id id) {
    return sycl::compile(
        sycl::get_kernel_bundle<sycl::bundle_state::input>(queue.get_context(), {id}));
  };
  const auto bundle = sycl::link({compiled(sycl::get_kernel_id<class First>()),
                                  compiled(sycl::get_kernel_id<class Second>())});
  const Values first = onBuffer(queue, 1, [&](sycl::handler& handler, auto data) {
    handler.use_kernel_bundle(bundle);
    handler.single_task<class First>([=] { data[0] = 11; });
  });
  const Values second = onBuffer(queue, 1, [&](sycl::handler& handler, auto data) {
    handler.use_kernel_bundle(bundle);
    handler.single_task<class Second>([=] { data[0] = triple(11); });
  });
  return {first[0], second[0]};
}

Values library(sycl::queue& queue) {
  return onBuffer(queue, 4, [](sycl::handler& handler, auto data) {
    handler.parallel_for(4, [=](sycl::id<1> i) {
      assert(data[i] < 4);
      const std::complex<float> z(3 * data[i], 4 * data[i]);
      data[i] = std::round(std::abs(z * z)) + std::exp2(float(data[i]));
    });
  });
}

int main(int, char** arguments) {
  run({{"external", external}, {"linked", linked}, {"library", library}}, arguments + 1);
}
