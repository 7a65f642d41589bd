# Generated from templates/round-trip/backend.py.j2; edit that, then run `zelit generate`.
# CASE: round-trip/backend/types.py
# PARAMS: aspect=types
# REQUIRES: trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, interop

with case() as t:
    # S04 each SYCL class has its native type.
    # CHECK: type platform is _ze_driver_handle_t*
    # CHECK: type device is _ze_device_handle_t*
    # CHECK: type context is _ze_context_handle_t*
    # CHECK: type queue is std::variant<_ze_command_queue_handle_t*, _ze_command_list_handle_t*>
    # CHECK: type event is _ze_event_handle_t*
    # CHECK: type kernel_bundle is std::vector<_ze_module_handle_t*,
    # CHECK: type kernel is _ze_kernel_handle_t*
    # CHECK: type buffer is void*
    # CHECK: type image is _ze_image_handle_t*
    interop.print_native_types()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
