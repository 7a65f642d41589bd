// Graphs: what an immediate list captures, kept as a regular list keeps its commands.
#include "command_list.hpp"
#include "context.hpp"

namespace refdev {
namespace {

struct Graph : Object {
  using Handle = ze_graph_handle_t;
  static constexpr const char* kKind = "graph";

  std::shared_ptr<CommandList> commands; // null until a capture begins
};

struct ExecutableGraph : Object {
  using Handle = ze_executable_graph_handle_t;
  static constexpr const char* kKind = "executable graph";

  explicit ExecutableGraph(const CommandList& commands) : commands(commands) {}

  CommandList commands;
};

ze_result_t answer(bool isTrue) {
  return isTrue ? ZE_RESULT_QUERY_TRUE : ZE_RESULT_QUERY_FALSE;
}

} // namespace

ze_result_t zeGraphCreateExt(ze_context_handle_t context, const void*, ze_graph_handle_t* out) {
  lookUp<Context>(context);
  required(out);
  *out = publish(std::make_shared<Graph>());
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGraphIsEmptyExt(ze_graph_handle_t handle) {
  const auto commands = lookUp<Graph>(handle)->commands;
  return answer(!commands || commands->empty());
}

ze_result_t zeGraphInstantiateExt(ze_graph_handle_t handle, const void*,
                                  ze_executable_graph_handle_t* out) {
  const auto commands = lookUp<Graph>(handle)->commands;
  if (!commands || !commands->closed)
    refuse(ZE_RESULT_ERROR_INVALID_GRAPH, "no capture into the graph has ended");
  required(out);
  *out = publish(std::make_shared<ExecutableGraph>(*commands));
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeGraphDestroyExt(ze_graph_handle_t graph) {
  return destroy<Graph>(graph);
}

ze_result_t zeExecutableGraphDestroyExt(ze_executable_graph_handle_t graph) {
  return destroy<ExecutableGraph>(graph);
}

ze_result_t zeCommandListBeginCaptureIntoGraphExt(ze_command_list_handle_t listHandle,
                                                  ze_graph_handle_t handle, const void*) {
  const auto list = lookUp<CommandList>(listHandle);
  const auto graph = lookUp<Graph>(handle);
  if (!list->queue || list->queue->synchronous)
    refuse(ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE,
           "only an asynchronous immediate list can capture");
  if (list->capture || graph->commands)
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, "the list is capturing, or the graph has a capture");
  list->graph = handle;
  list->capture = graph->commands =
      std::make_shared<CommandList>(list->group, list->inOrder, nullptr);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListIsGraphCaptureEnabledExt(ze_command_list_handle_t list) {
  return answer(lookUp<CommandList>(list)->graph);
}

ze_result_t zeCommandListGetGraphExt(ze_command_list_handle_t list, ze_graph_handle_t* out) {
  required(out) = lookUp<CommandList>(list)->graph;
  return *out ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_COMMAND_LIST_NOT_CAPTURING;
}

ze_result_t zeCommandListEndGraphCaptureExt(ze_command_list_handle_t handle, const void*,
                                            ze_graph_handle_t* out) {
  const auto list = lookUp<CommandList>(handle);
  if (!list->capture)
    return ZE_RESULT_ERROR_COMMAND_LIST_NOT_CAPTURING;
  required(out) = list->graph;
  list->capture->closed = true;
  list->capture = nullptr;
  list->graph = nullptr;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListAppendGraphExt(ze_command_list_handle_t list,
                                        ze_executable_graph_handle_t graph, const void*,
                                        ze_event_handle_t signal, uint32_t waitCount,
                                        ze_event_handle_t* waits) {
  std::vector<Command> commands;
  lookUp<ExecutableGraph>(graph)->commands.replayInto(commands);
  return lookUp<CommandList>(list)->appendRun(std::move(commands), {signal, waitCount, waits});
}

} // namespace refdev
