"""Every step that a program can take, in a module for each kind of object.

docs/families.md has their reference.
"""

from zelit.program.step import Step
from zelit.program.steps import (
    buffers,
    contexts,
    devices,
    events,
    graphs,
    handler,
    handles,
    host_arrays,
    ipc,
    large,
    launches,
    level_zero,
    memory,
    modules,
    pools,
    process,
    processes,
    profiling,
    queues,
    refusals,
    sysman,
    threads,
    usm,
    virtual,
)

_MODULES = (
    *(process, devices, contexts, memory, buffers, queues, events, modules, handles, launches),
    *(handler, usm, profiling, refusals, level_zero, sysman),
    *(processes, ipc, virtual, large),
    *(graphs, pools, host_arrays, threads),
)

STEPS: dict[str, type[Step]] = {
    name: value
    for module in _MODULES
    for name, value in vars(module).items()
    if isinstance(value, type) and issubclass(value, Step)
    if value.__module__ == module.__name__ and not name.startswith("_")
}
