# Generated from templates/queue-ownership/queue.py.j2; edit that, then run `zelit generate`.
# CASE: queue-ownership/unused/keep-command-queue-plain.py
# PARAMS: use=unused ownership=keep kind=command-queue properties=plain
# REQUIRES: trace-values, v1
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case

with case() as t:
    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: create home context by=app
    home = t.context("home")

    t.watch("executions")
    # CHECK: create commands queue in=home by=app
    commands = home.command_queue("commands")

    # S15 make_queue takes a command queue or an immediate list.
    # CHECK: queue queue properties=[] on=device0
    queue = home.make_queue(commands, ownership="keep")
    queue.describe()

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK-NOT: destroy commands in=
    # CHECK: released queue
    queue.release()

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK: destroy commands in=home by=app
    commands.destroy()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
