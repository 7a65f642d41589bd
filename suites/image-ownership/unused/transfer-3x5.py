# Generated from templates/image-ownership/image.py.j2; edit that, then run `zelit generate`.
# CASE: image-ownership/unused/transfer-3x5.py
# PARAMS: use=unused ownership=transfer shape=3x5
# REQUIRES: images, trace-values
# RUN: env UR_L0_DEBUG=1 %python "%s" 2>&1 | %ledger | filecheck "%s"
from zelit.harness import case

with case() as t:
    # S13 make_context builds on the devices of its list.
    # CHECK: create home context by=app
    home = t.context("home")

    # S26 an image is used only on its own device, in its own context.
    # S25 make_image is given the image's own channels, and its range with the width first.
    # CHECK: create pixels image in=home by=app
    pixels = home.image("pixels", range(1, 61), shape=(3, 5))
    image = home.make_image(pixels, ownership="transfer")

    # S35 the destructor acts only when the last handle goes.
    # CHECK-NOT: destroy pixels in=
    # CHECK: release image
    # S29 the application never destroys what it has transferred.
    # S27 under transfer the runtime destroys the image, once its work is done.
    # CHECK: destroy pixels in=home by=runtime
    image.release()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
