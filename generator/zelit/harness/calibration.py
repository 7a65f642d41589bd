"""The calibration program: one phase for each kind of free that a profile counts.

Its arguments are the kinds of memory that the device has.
"""

import sys

from zelit.harness import case, kernels, ledger


def main(kinds: list[str]) -> None:
    with case() as t:
        home, away = t.context("home"), t.context("away")
        phases = [(kind, "keep", [home]) for kind in kinds]
        phases += [(kind, "keep", [home, away]) for kind in kinds]
        phases.append(("device", "transfer", [home]))
        for kind, ownership, contexts in phases:
            use = f"{kind}-{'visiting' if away in contexts else 'at-home'}"
            ledger.say(f"phase {use if ownership == 'keep' else 'other'}")
            name = "kept" if ownership == "keep" else "transferred"
            memory = getattr(home, f"alloc_{kind}")(name, [0] * 8)
            buffer = home.make_buffer(memory, ownership=ownership)
            for context in contexts:
                context.run(kernels.affine, buffer, 1, 1)
            ledger.say(f"expect data {[len(contexts)] * 8} guards whole of=buffer")
            t.print(buffer)
            buffer.release()
            if ownership == "keep":
                memory.free()


if __name__ == "__main__":
    main(sys.argv[1:])
