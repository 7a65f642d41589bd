# Generated from templates/image-ownership/image.py.j2; edit that, then run `zelit generate`.
# CASE: image-ownership/native-mem/transfer-3x5.py
# PARAMS: use=native-mem ownership=transfer shape=3x5
# REQUIRES: images, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, interop, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # The witness gets the image's contents, and the application reads it when it is released.
    # S26 an image is used only on its own device, in its own context.
    # S25 make_image is given the image's own channels, and its range with the width first.
    # CHECK: create result image in=home by=app
    result = home.image("result", range(500, 560), shape=(3, 5))
    witness = home.make_image(result, ownership="keep", name="witness")

    # CHECK: create pixels image in=home by=app
    pixels = home.image("pixels", range(1, 61), shape=(3, 5))
    image = home.make_image(pixels, ownership="transfer")

    # S09 a buffer's or an image's native handle comes from an interop_handle.
    # S04 each SYCL class has its native type.
    # CHECK: native seen is pixels image in=home by=app
    interop.get_native_mem(home, image, "seen")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch shift in=home on=device0
    home.run(kernels.shift, image, witness, 7)

    # S28 under keep the image stays, and the destructor blocks until its work is done.
    # CHECK-NOT: destroy result in=
    # CHECK: released witness
    witness.release()

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [8, 9, 10, 11, ... 60 in all, crc32 5bbf5ff7] of=result
    t.print(result)

    # S28 under keep the image stays, and the destructor blocks until its work is done.
    # CHECK: destroy result in=home by=app
    result.destroy()

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: destroy pixels in=
    # CHECK: release image
    # S29 the application never destroys what it has transferred.
    # S27 under transfer the runtime destroys the image, once its work is done.
    # CHECK: destroy pixels in=home by=runtime
    image.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
