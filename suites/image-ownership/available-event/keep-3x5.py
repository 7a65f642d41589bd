# Generated from templates/image-ownership/image.py.j2; edit that, then run `zelit generate`.
# CASE: image-ownership/available-event/keep-3x5.py
# PARAMS: use=available-event ownership=keep shape=3x5
# REQUIRES: images, independent-gates, trace-values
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
    result = home.image("result", range(500, 560), shape=(3, 5))
    witness = home.make_image(result, ownership="keep", name="witness")

    # CHECK: create pixels image in=home by=app
    pixels = home.image("pixels", range(1, 61), shape=(3, 5))

    # A driver's first launch is slow, and could be taken for a wait at the gate.
    # S25 make_image is given the image's own channels, and its range with the width first.
    # CHECK: create other image in=home by=app
    other = home.image("other", range(60), shape=(3, 5))
    warm = home.make_image(other, ownership="keep", name="warm")

    # A02 a kernel runs where it was submitted, and changes its data and nothing else.
    # CHECK: launch shift in=home on=device0
    home.run(kernels.shift, warm, witness, 0)

    # S28 under keep the image stays, and the destructor blocks until its work is done.
    # CHECK-NOT: destroy other in=
    # CHECK: released warm
    warm.release()

    # CHECK: destroy other in=home by=app
    other.destroy()
    gate = home.gate()
    ready = pixels.write_after(gate, range(41, 101))
    with gate.opens_when_blocked():
        image = home.make_image(pixels, ownership="keep", available=ready)

        # S24 a buffer waits for its available event before it uses the memory.
        # CHECK: launch shift in=home on=device0
        home.run(kernels.shift, image, witness, 7)

    # S28 under keep the image stays, and the destructor blocks until its work is done.
    # CHECK-NOT: destroy result in=
    # CHECK: released witness
    witness.release()

    # S24 a buffer waits for its available event before it uses the memory.
    # CHECK: data [48, 49, 50, 51, ... 60 in all, crc32 997893c8] of=result
    t.print(result)

    # S28 under keep the image stays, and the destructor blocks until its work is done.
    # CHECK: destroy result in=home by=app
    result.destroy()

    # CHECK-NOT: destroy pixels in=
    # CHECK: released image
    image.release()

    # S24 a buffer waits for its available event before it uses the memory.
    # CHECK: data [41, 42, 43, 44, ... 60 in all, crc32 71d7b8ee] of=pixels
    t.print(pixels)

    # S28 under keep the image stays, and the destructor blocks until its work is done.
    # CHECK: destroy pixels in=home by=app
    pixels.destroy()

# A03 the trace is whole: no call fails or hangs, and every object is destroyed once.
# CHECK: end of trace: 0 findings
