#pragma once

#include "command_queue.hpp"
#include "event.hpp"

namespace refdev {

// The three parameters with which most appends end.
struct EventArguments {
  ze_event_handle_t signal = nullptr;
  uint32_t waitCount = 0;
  const ze_event_handle_t* waits = nullptr;
};

class CommandList : public Object {
public:
  using Handle = ze_command_list_handle_t;
  static constexpr const char* kKind = "command list";

  CommandList(uint32_t group, bool inOrder, std::shared_ptr<CommandQueue> queue)
      : group(group), inOrder(inOrder), queue(std::move(queue)) {}

  // Submits the command if the list is immediate, and records it if not.
  ze_result_t append(Command command, const EventArguments& events);

  // Has an immediate list run the commands of closed lists or of a graph.
  ze_result_t appendRun(std::vector<Command> commands, const EventArguments& events);

  // Adds the recorded commands, for one run.
  void replayInto(std::vector<Command>& commands);

  void reset();
  bool empty() const { return recorded_.empty(); }

  const uint32_t group;
  const bool inOrder;
  const std::shared_ptr<CommandQueue> queue; // null unless the list is immediate
  bool closed = false;
  // While an immediate list is capturing: the graph, and the list there that takes its commands.
  ze_graph_handle_t graph = nullptr;
  std::shared_ptr<CommandList> capture;

private:
  struct Recorded {
    Command command;
    std::shared_ptr<Event> counterEvent; // what it signals, if that is counter-based
  };

  void renewCounterSignals();

  std::vector<Recorded> recorded_;
  bool hasRun_ = false;
};

} // namespace refdev
