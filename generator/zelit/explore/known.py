"""The known faults as the explorer meets them: which steps set each off, and what then shows.

The baselines say on which set-ups a fault is, so it is explored again wherever it is mended.
"""

from collections.abc import Callable
from typing import NamedTuple

from zelit.explore import risks
from zelit.program.model import Model
from zelit.program.step import Step
from zelit.runner.setting import Setting


class Known(NamedTuple):
    name: str  # a `finding` of the baselines
    is_risked: Callable[[Model, Step], bool]  # by this step, which the model is about to take
    symptoms: tuple[str, ...]  # patterns, for the words of failures.py
    is_avoided: bool = True  # not if too many programs risk it, and it hides nothing


_IN_LIBSYCL = "crash in *libsycl.so*"
_WRONG_DATA = ("wrong data", "a write outside the data")
_LEAK = "leak of the program's "

KNOWN = [
    Known("host-transfer-leaks", risks.transfers_host_memory, (f"{_LEAK}allocation",)),
    Known("available-event-ignored", risks.wraps_host_memory_early, ("wrong data",)),
    Known("context-never-destroyed", risks.transfers_a_context, ("leak of a context",)),
    Known(
        "copy-across-contexts",
        risks.visits_another_context,
        ("wrong-context of *: copied as host-visible memory",),
        is_avoided=False,
    ),
    Known("sub-buffer-keeps-parent", risks.makes_a_sub_buffer, (f"{_LEAK}allocation",)),
    Known("sub-buffer-offset-lost", risks.makes_a_sub_buffer, _WRONG_DATA),
    Known("mapping-leaks", risks.wraps_memory, ("leak of the runtime's allocation",), False),
    Known("peer-access-not-enabled", risks.enables_peer_access, ("refused: *",)),
    Known("kept-queue-used-late", risks.destroys_a_held_queue, ("use-after-destroy of *",)),
    Known("event-transfer-leaks", risks.transfers_an_event, (f"{_LEAK}event",)),
    Known("pointer-device-aborts", risks.imports_memory_of_no_device, (_IN_LIBSYCL,)),
    Known("deferred-event-has-no-handle", risks.asks_for_a_deferred_event, (_IN_LIBSYCL,)),
    Known("release-while-moving-leaks", risks.releases_a_moving_buffer, ("leak of a context",)),
    Known("release-races-with-launch", risks.releases_a_moving_buffer, ("crash: Segmentation *",)),
    Known(
        "write-after-two-readers-crashes",
        risks.writes_after_two_readers,
        ("crash in event_impl::setSubmittedQueue *",),
    ),
    Known(
        "cross-context-wait-freed",
        risks.waits_across_contexts,
        ("crash in GraphBuilder::cleanupCommand *",),
    ),
    Known(
        "cross-device-wait-leaks",
        risks.works_on_one_of_two_devices,
        ("leak of the * event", f"{_LEAK}command queue"),
        is_avoided=False,
    ),
    Known("queue-wait-returns-early", risks.waits_for_a_queue_late, (*_WRONG_DATA, "leak of *")),
    Known("write-only-loses-data", risks.overwrites_on_another_device, _WRONG_DATA),
    Known(
        "kept-queue-moves-buffer",
        risks.destroys_a_carrier,
        ("refused: *", "use-after-destroy of *"),
    ),
    Known("migration-skips-wait", risks.moves_between_devices, ("wrong data", "leak of *")),
    Known("buffer-needs-peer-access", risks.moves_between_devices, ("refused: *",)),
    Known("migration-on-first-device", risks.moves_between_devices, ("refused: *",)),
    Known("access-change-loses-offset", risks.changes_access_at_an_offset, ("wrong data",)),
    Known("one-access-for-a-range", risks.asks_for_access_beside_a_map, ("* `access` line",)),
    Known("freed-range-stays-mapped", risks.frees_a_mapped_range, ("* `type` line",)),
    Known("peer-map-deadlocks", risks.launches_on_a_peers_map, ("timeout",)),
    Known("ipc-opens-freed-memory", risks.opens_an_ipc_handle, _WRONG_DATA),
    Known("zero-init-ignored", risks.reads_a_zeroed_pool, ("wrong data",)),
    Known("pool-destroyed-early", risks.releases_a_busy_pool, ("an unexpected `free` line",)),
    Known("async-malloc-leaks-event", risks.allocates_with_no_event, ("leak of *",)),
    Known("async-free-needs-pooling", risks.allocates_with_no_pooling, ("refused: *", "crash *")),
    Known("async-free-not-queued", risks.allocates_with_no_pooling, ("leak of *", "* `pool` line")),
    Known("default-pool-shared", risks.weighs_a_pool_of_two_devices, ("* `pool` line",)),
    Known("native-mem-unmaps-early", risks.takes_native_memory_from_the_host, _WRONG_DATA),
    Known("graph-write-unordered", risks.records_an_overwrite, _WRONG_DATA),
    Known("graph-copy-crashes", risks.replays_a_copy, ("crash in *",)),
    Known("graph-queue-leaks", risks.runs_a_graph_on_a_kept_queue, ("leak of *",)),
]


def on(setting: Setting) -> list[Known]:
    return [each for each in KNOWN if each.name in setting.baseline.findings]
