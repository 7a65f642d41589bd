"""Markers: the lines by which the harness tells the ledger what the application is doing."""

import os
import threading

BEGIN = "begin"  # [NAME]: a process of the case starts; each but the first should have a name
FORK = "fork"  # PARENT_PID [NAME]: likewise, with the objects that its parent has at this point
END = "end"  # the case ran to its last line
CALL = "call"  # CALL NAME BY [HANDLE]: this thread's next such call is BY's, on the object NAME
NAME = "name"  # HANDLE NAME: of a device, which no traced call creates
TRY = "try"  # CALL: this thread's next such call is meant to be refused
WATCH = "watch"  # TOPIC: from here on, the ledger shows the calls of one of TOPICS
NATIVE = "native"  # KIND HANDLE NAME: get_native gave this handle, which the case calls NAME
USM = "usm"  # a step in the life of USM that the runtime allocated: see suballocations.py
FINALIZE = "finalize"  # begins|ends: the launches that are appended between the two are a graph's
ABANDON = "abandon"  # the case exits with its objects alive, so what is left is no leak
SAY = "say"  # a line for the ledger, as it stands
REFUSED = "refused"  # the stack raised an error
BROKEN = "broken"  # the case or the harness did
ACCEPTED = "accepted"  # the stack took what it should have refused, so the case can't go on
STUCK = "stuck"  # a call that has nothing to wait for never returned
STOPS = (REFUSED, BROKEN, ACCEPTED, STUCK)

SHORTAGE = "shortage"  # from a simulated device, in words of its own: it has failed an allocation

LAUNCHES = "launches"  # a launch in a regular command list is shown only when the list is executed
TOPICS = ("waits", "timestamps", "residency", "executions", LAUNCHES)

# From `zelit trace`, which watches a program from outside.
LOADED = "loaded"  # NAME: the file of a library of the stack
EXIT = "exit"  # status|signal NUMBER SECONDS: how it ended, and how long its trace had been quiet
CUT = "cut"  # REASON: the trace lacks its end

TAG = "[zelit]"

_thread = threading.local()


def line(kind: str, text: str = "") -> bytes:
    # Loaders up to 1.29 log the kernel's thread id, and later ones the pthread's.
    # The former remember a thread's id, so after a fork they go on logging the parent's.
    native = threading.get_native_id()
    ids = dict.fromkeys([native, vars(_thread).setdefault("id", native), threading.get_ident()])
    who = f"[pid: {os.getpid()}] [thread-id: {','.join(map(str, ids))}]"
    marker = f"{TAG} {who} {kind} {' '.join(text.split())[:2000]}".rstrip()
    return f"{marker}\n".encode("ascii", "replace")


def write(kind: str, text: str = "") -> None:
    # One write, and shorter than a pipe's atomic size, so that no other thread can split it.
    os.write(2, line(kind, text))
