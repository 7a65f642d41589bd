"""Markers: the lines by which the harness tells the ledger what the application is doing."""

import os
import threading

BEGIN = "begin"
END = "end"  # the case ran to its last line
CALL = "call"  # CALL NAME BY [HANDLE]: this thread's next such call is BY's, on the object NAME
NAME = "name"  # HANDLE NAME: of a device, which no traced call creates
SAY = "say"  # a line for the ledger, as it stands
REFUSED = "refused"  # the stack raised an error
BROKEN = "broken"  # the case or the harness did

TAG = "[zelit]"


def write(kind: str, text: str = "") -> None:
    # Loaders up to 1.29 log the kernel's thread id, and later ones the pthread's.
    threads = f"{threading.get_native_id()},{threading.get_ident()}"
    line = f"{TAG} [thread-id: {threads}] {kind} {' '.join(text.split())[:2000]}".rstrip()
    # One write, and shorter than a pipe's atomic size, so that no other thread can split it.
    os.write(2, f"{line}\n".encode("ascii", "replace"))
