// A SYCL program that uses what ordinary ones do.
#include "program.hpp"

constexpr sycl::specialization_id<int> kScale(1);
struct Mixed {
  bool flag;
  short number;
  double real;
};
constexpr sycl::specialization_id<Mixed> kMixed(Mixed{false, 0, 0});

Values constants(sycl::queue& queue) {
  Values results;
  for (const int scale : {5, 7}) {
    results.push_back(onBuffer(queue, 1, [&](sycl::handler& handler, auto data) {
      handler.set_specialization_constant<kScale>(scale);
      handler.set_specialization_constant<kMixed>({true, -3, 10.0});
      handler.single_task([=](sycl::kernel_handler kernel) {
        const Mixed mixed = kernel.get_specialization_constant<kMixed>();
        data[0] =
            kernel.get_specialization_constant<kScale>() * mixed.real + mixed.flag * mixed.number;
      });
    })[0]);
  }
  return results;
}

Values local(sycl::queue& queue) {
  return onBuffer(queue, 8, [](sycl::handler& handler, auto data) {
    sycl::local_accessor<int> shared(4, handler);
    handler.parallel_for(sycl::nd_range<1>(8, 4), [=](sycl::nd_item<1> item) {
      shared[item.get_local_id(0)] = data[item.get_global_id()];
      sycl::group_barrier(item.get_group());
      data[item.get_global_id()] = shared[3 - item.get_local_id(0)];
    });
  });
}

Values reduction(sycl::queue& queue) {
  int* results = sycl::malloc_shared<int>(2, queue);
  results[0] = results[1] = 0;
  queue
      .parallel_for(sycl::range(10000), sycl::reduction(results, sycl::plus<>()),
                    sycl::reduction(results + 1, sycl::maximum<>()),
                    [](sycl::id<1> i, auto& sum, auto& largest) {
                      sum += int(i);
                      largest.combine(int(i));
                    })
      .wait();
  const Values values(results, results + 2);
  sycl::free(results, queue);
  return values;
}

Values subGroups(sycl::queue& queue) {
  const Values sums = onBuffer(queue, 16, [](sycl::handler& handler, auto data) {
    handler.parallel_for(
        sycl::nd_range<1>(16, 16), [=](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(8)]] {
          int& value = data[item.get_global_id()];
          value = sycl::reduce_over_group(item.get_sub_group(), value, sycl::plus<>());
        });
  });
  return {sums.front(), sums.back()};
}

Values images(sycl::queue& queue) {
  Values from(16), to(16);
  std::iota(from.begin(), from.end(), 0);
  {
    const auto order = sycl::image_channel_order::rgba;
    const auto type = sycl::image_channel_type::signed_int32;
    sycl::image<2> source(from.data(), order, type, {2, 2}), target(to.data(), order, type, {2, 2});
    sycl::sampler edge(sycl::coordinate_normalization_mode::unnormalized,
                       sycl::addressing_mode::clamp_to_edge, sycl::filtering_mode::nearest);
    queue.submit([&](sycl::handler& handler) {
      const auto in = source.get_access<sycl::int4, sycl::access_mode::read>(handler);
      const auto out = target.get_access<sycl::int4, sycl::access_mode::write>(handler);
      handler.parallel_for(sycl::range(2, 2), [=](sycl::id<2> i) {
        out.write(sycl::int2(i[0], i[1]), in.read(sycl::int2(i[0] + 1, i[1]), edge));
      });
    });
  }
  return {to[0], to[4], to[8], to[15]};
}

template <int dimensions> Values corner(sycl::queue& queue, sycl::range<dimensions> two) {
  Values whole((two * 2).size()), part(two.size());
  std::iota(whole.begin(), whole.end(), 0);
  sycl::buffer<int, dimensions> buffer(whole.data(), two * 2);
  queue
      .submit([&](sycl::handler& handler) {
        handler.copy(
            sycl::accessor(buffer, handler, two, sycl::id<dimensions>(two), sycl::read_only),
            part.data());
      })
      .wait();
  return part;
}

Values onTile(sycl::queue& queue, bool cardInContext) {
  const sycl::device card = queue.get_device();
  const sycl::device tile =
      card.create_sub_devices<sycl::info::partition_property::partition_by_affinity_domain>(
          sycl::info::partition_affinity_domain::next_partitionable)[1];
  sycl::queue onTile(sycl::context(cardInContext ? card : tile), tile);
  return local(onTile);
}

int main(int, char** arguments) {
  const Features features = {
      {"constants", constants},
      {"local", local},
      {"reduction", reduction},
      {"sub-groups", subGroups},
      {"images", images},
      {"tile", [](sycl::queue& queue) { return onTile(queue, true); }},
      {"tile-alone", [](sycl::queue& queue) { return onTile(queue, false); }},
      {"region-2d", [](sycl::queue& queue) { return corner(queue, sycl::range(2, 2)); }},
      {"region-3d", [](sycl::queue& queue) { return corner(queue, sycl::range(2, 2, 2)); }},
  };
  run(features, arguments + 1);
}
