# Generated from templates/refusal/device.py.j2; edit that, then run `zelit generate`.
# CASE: refusal/device/no-device.py
# PARAMS:
# REQUIRES: trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, interop

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # S15 make_queue takes a command queue or an immediate list.
    # CHECK: create commands queue in=home by=app
    commands = home.command_queue("commands")

    # S12 make_device gives a copy of an enumerated device or sub-device.
    # CHECK: threw make_device errc=
    with t.refusal():
        interop.make_device(t.device(0), handle_of=commands)

    # A04 what the runtime can't wrap it refuses, and the refusal frees and leaks nothing.
    # CHECK: destroy commands in=home by=app
    commands.destroy()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
