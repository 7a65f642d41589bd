# Generated from templates/image-ownership/image.py.j2; edit that, then run `zelit generate`.
# CASE: image-ownership/read/transfer-4.py
# PARAMS: use=read ownership=transfer shape=4
# REQUIRES: images, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case, kernels

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # The witness gets the image's contents, and the application reads it when it is released.
    # S26 an image is used only on its own device, in its own context.
    # S25 make_image is given the image's own channels, and its range with the width first.
    # CHECK: create result image in=home by=app
    result = home.image("result", range(500, 516), shape=(4,))
    witness = home.make_image(result, ownership="keep", name="witness")

    # CHECK: create pixels image in=home by=app
    pixels = home.image("pixels", range(1, 17), shape=(4,))
    image = home.make_image(pixels, ownership="transfer")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch shift in=home on=device0
    home.run(kernels.shift, image, witness, 7)

    # S28 under keep the image stays, and the destructor blocks until its work is done.
    # CHECK-NOT: destroy result in=
    # CHECK: released witness
    witness.release()

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: data [8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23] of=result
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
