#include "faults.hpp"

#include "diagnostics.hpp"

namespace refdev {
namespace {

// A launch is accepted and signals its event, but the kernel doesn't run.
struct KernelSkipped : Fault {
  void onSubmit(Command& command) override {
    if (command.kind == Command::Kind::launch)
      command.work = nullptr;
  }
};

Fault* createFault(const std::string& name) {
  if (name == "kernel-skipped")
    return new KernelSkipped;
  return new Fault; // any other name is another layer's
}

} // namespace

Fault& plantedFault() {
  static Fault* const fault = createFault(environment("ZELIT_FAULT"));
  return *fault;
}

} // namespace refdev
