# Generated from templates/buffer-ownership/buffer.py.j2; edit that, then run `zelit generate`.
# CASE: buffer-ownership/pending-work/transfer-host.py
# PARAMS: use=pending-work ownership=transfer memory=host
# REQUIRES: async-submit, device-usm, host-usm, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc memory host in=home by=app
    memory = home.alloc_host("memory", range(1, 13))
    buffer = home.make_buffer(memory, ownership="transfer")

    # The witness gets the buffer's last contents, which the application can't read itself.
    # S21 make_buffer takes the very pointer of an allocation, and its one-device context.
    # CHECK: alloc other device in=home by=app
    other = home.alloc_device("other", range(500, 512))
    witness = home.make_buffer(other, ownership="keep", name="witness")
    gate = home.gate()

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch affine in=home on=device0
    home.submit(kernels.affine, buffer, 3, 100, after=gate)

    # CHECK: launch copy in=home on=device0
    home.submit(kernels.copy, buffer, witness)
    with gate.opens_when_blocked():
        # S38 under transfer the free waits until no queue uses the memory.
        # CHECK-NOT: free memory in=
        # CHECK: open gate
        buffer.release()

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [103, 106, 109, 112, 115, 118, 121, 124, 127, 130, 133, 136] guards whole of=witness
    t.print(witness)

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: free other in=
    # CHECK: release witness
    witness.release()

    # S30 under keep the runtime never destroys the handle; the application does.
    # CHECK: free other in=home by=app
    other.free()

# S23 under transfer the runtime frees the allocation.
# CHECK: account memory freed in=home by=runtime
# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
