# Generated from templates/queue-ownership/queue.py.j2; edit that, then run `zelit generate`.
# CASE: queue-ownership/unused/keep-command-queue-plain.py
# PARAMS: use=unused ownership=keep kind=command-queue properties=plain
# REQUIRES: v1, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # S15 make_queue takes a command queue or an immediate list.
    # CHECK: create commands queue in=home by=app
    commands = home.command_queue("commands")
    t.watch("executions")
    queue = home.make_queue(commands, ownership="keep")

    # CHECK: queue queue properties=[] on=device0
    queue.describe()

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK-NOT: destroy commands in=
    # CHECK: released queue
    queue.release()

    # CHECK: destroy commands in=home by=app
    commands.destroy()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
