// Command graphs (sycl_ext_oneapi_graph), and the application's own Level Zero commands among
// SYCL's (sycl_ext_codeplay_enqueue_native_command).
#pragma once

#include "handles.hpp"
#include "submit.hpp"

#include <stdexcept>
#include <type_traits>

// No macro tells whether a release has this property. If it has none, its name finds this one.
namespace bridge::lacking {
using enable_native_recording = sycl::ext::oneapi::experimental::property::graph::no_cycle_check;
}
namespace sycl::ext::oneapi::experimental::property::graph {
using namespace ::bridge::lacking;
}

namespace bridge {

namespace graphs = sycl::ext::oneapi::experimental;
using Graph = graphs::command_graph<graphs::graph_state::modifiable>;
using Executable = graphs::command_graph<graphs::graph_state::executable>;

ZELIT_HANDLE(graph, Graph)
ZELIT_HANDLE(executable, Executable)

// Graphs that can't be updated got an aspect of their own in 2025.0.
#if __LIBSYCL_MAJOR_VERSION >= 8
constexpr auto graph_aspect = sycl::aspect::ext_oneapi_limited_graph;
#else
constexpr auto graph_aspect = sycl::aspect::ext_oneapi_graph;
#endif

ZELIT_ENTRY zelit_has_graphs(const sycl::device* device, size_t* out) {
  return guarded([&] { *out = device->has(graph_aspect); });
}

inline sycl::property_list graph_properties(bool is_native) {
  namespace property = graphs::property::graph;
  if (!is_native)
    return {property::assume_buffer_outlives_graph()};
  if (std::is_same_v<property::enable_native_recording, lacking::enable_native_recording>)
    throw std::runtime_error("this release has no native recording");
  return {property::enable_native_recording()};
}

ZELIT_ENTRY zelit_new_graph(const sycl::context* context, const sycl::device* device, int is_native,
                            Graph** out) {
  return guarded([&] { *out = new Graph(*context, *device, graph_properties(is_native)); });
}

ZELIT_ENTRY zelit_begin_recording(Graph* graph, sycl::queue* queue) {
  return guarded([&] { graph->begin_recording(*queue); });
}

ZELIT_ENTRY zelit_end_recording(Graph* graph) {
  return guarded([&] { graph->end_recording(); });
}

ZELIT_ENTRY zelit_finalize(const Graph* graph, Executable** out) {
  return guarded([&] { *out = new Executable(graph->finalize()); });
}

ZELIT_ENTRY zelit_replay(const Submission* submission, const Executable* executable) {
  return guarded([&] {
    submit(*submission, [&](sycl::handler& handler) { handler.ext_oneapi_graph(*executable); });
  });
}

// Version 2 is the first that Level Zero has. The harness asks whether these entries exist.
#if SYCL_EXT_ONEAPI_ENQUEUE_NATIVE_COMMAND >= 2

ZELIT_ENTRY zelit_native_command(const Submission* submission,
                                 void (*command)(const sycl::interop_handle*)) {
  return guarded([&] {
    submit(*submission, [&](sycl::handler& handler) {
      handler.ext_codeplay_enqueue_native_command(
          [command](sycl::interop_handle interop) { command(&interop); });
    });
  });
}

// Gives null for a command that is in no graph.
ZELIT_ENTRY zelit_native_graph(const sycl::interop_handle* interop, ze_command_list_handle_t* out) {
  return guarded([&] {
    const bool has_graph = interop->ext_codeplay_has_graph();
    *out = has_graph ? interop->ext_codeplay_get_native_graph<level_zero>() : nullptr;
  });
}

#endif

} // namespace bridge
