# Generated from templates/queue-ownership/queue.py.j2; edit that, then run `zelit generate`.
# CASE: queue-ownership/unused/transfer-command-queue-in-order.py
# PARAMS: use=unused ownership=transfer kind=command-queue properties=in-order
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
    queue = home.make_queue(commands, ownership="transfer", properties=["in-order"])

    # CHECK: queue queue properties=[in-order] on=device0
    queue.describe()

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: destroy commands in=
    # CHECK: release queue
    # S29 the application never destroys what it has transferred.
    # S05 a handle is transferred unless keep is stated, and the runtime then destroys it.
    # CHECK: destroy commands in=home by=runtime
    queue.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
