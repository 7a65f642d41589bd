# Generated from templates/image-ownership/image.py.j2; edit that, then run `zelit generate`.
# CASE: image-ownership/unused/keep-3x5.py
# PARAMS: use=unused ownership=keep shape=3x5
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
    image = home.make_image(pixels, ownership="keep")

    # S28 under keep the image stays, and the destructor blocks until its work is done.
    # CHECK-NOT: destroy pixels in=
    # CHECK: released image
    image.release()

    # S33 a buffer starts with the allocation's contents, and uses it all its life.
    # CHECK: data [1, 2, 3, 4, ... 60 in all, crc32 997ffb37] of=pixels
    t.print(pixels)

    # S28 under keep the image stays, and the destructor blocks until its work is done.
    # CHECK: destroy pixels in=home by=app
    pixels.destroy()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
