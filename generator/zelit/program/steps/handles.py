"""What all SYCL handles and native objects have in common: copies, `get_native`, and their ends."""

import copy
from dataclasses import dataclass

from zelit.program import work
from zelit.program.expectations import Absent
from zelit.program.model import Model
from zelit.program.objects import Context, Handle, Native, Storage, View, Wrapper
from zelit.program.step import Refusal, Step, require
from zelit.program.steps.mapped import MAPPING_KINDS
from zelit.program.steps.modules import Function
from zelit.trace import records


def share(model: Model, name: str, source: Handle) -> None:
    twin = copy.copy(source)
    twin.name = name
    twin.wrapper.handles += 1
    model.add(twin)


@dataclass(frozen=True)
class CopyHandle(Step):
    """Makes another handle to the same SYCL object."""

    name: str
    source: str

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        source = model.get(self.source, Handle)
        require(not isinstance(source, Context), "the harness has one handle to a context")
        require(not source.ENDED_BY, f"the harness has one handle to {self.source}")

    def apply(self, model: Model) -> None:
        share(model, self.name, model.get(self.source, Handle))


@dataclass(frozen=True)
class GetNative(Step):
    """`get_native`. It must give the object that was wrapped. One that the runtime made is called
    `name` from here on."""

    name: str
    source: str

    def check(self, model: Model) -> None:
        model.check_name(self.name)
        source = model.get(self.source, Handle)
        require(not isinstance(source, View), f"{self.source} needs GetNativeMem", "S09")
        require(source.HAS_NATIVE, f"get_native doesn't take {self.source}")
        is_of_host = source.native.kind == "event" and source.native.work[0].on_host
        require(not is_of_host, f"{self.source} is a host task's, and has no native event")
        if not source.native.name:
            # The runtime has no native event for a command until it has given it to the driver.
            deferred = [each for each in source.native.work if each.is_deferred]
            model.check_no_hang(deferred, f"get_native of {self.source}")
            # A kernel has a native one for each device, and get_native may give any.
            is_unsure = work.pending(deferred) or len(source.context.devices) > 1
            is_kernel = source.native.kind == "kernel"
            require(not (is_kernel and is_unsure), f"{self.source} could show under either name")

    def apply(self, model: Model) -> None:
        source = model.get(self.source, Handle)
        native = source.native
        native.was_asked_for = True
        known_as = native.name or records.wildcard("[a-z]+#[0-9]+")
        if not native.name:
            native.name = self.name
            model.add(native)
        by = "runtime" if native.made_by == "runtime" else "app"
        if native.kind == "context":
            maker = by if by == "app" else None  # the runtime may use the driver's default one
            model.expect.now(records.Native(self.name, known_as, "context", by=maker), "S06")
        else:
            record = records.Native(self.name, known_as, native.kind, native.context.place, by)
            model.expect.now(record, "S07" if native.kind in ("queue", "list") else "S06")


@dataclass(frozen=True)
class Release(Step):
    """Drops a handle. With the last one the SYCL object ends, and what was transferred to it."""

    name: str

    def check(self, model: Model) -> None:
        handle = model.get(self.name, Handle)
        wrapper = handle.wrapper
        if isinstance(handle, Context):
            require(
                not handle.has_helpers and handle.native.made_by == "app",
                f"the harness has objects in {self.name}, and releases it when the case ends",
            )
        require(not handle.ENDED_BY, f"{self.name} takes {handle.ENDED_BY}")
        if wrapper.handles == 1:
            for user, rule in wrapper.outlasts:
                require(not user.is_alive, f"{self.name} is still needed", rule)
            if isinstance(handle, View) and not wrapper.is_tracked:
                is_idle = not work.pending(handle.native.work)
                require(is_idle, f"work on {self.name} may be pending", "Z01")
            if wrapper.owns:
                _check_nothing_is_left_in(model, wrapper)
            _check_work_can_be_awaited(model, handle)
            require(not is_yet_to_be_signalled(handle), f"wait for {self.name} first", "Z11")
        awaited = [each for w in wrapper.ending_with_a_handle() for each in w.native.work]
        if isinstance(handle, Context):
            awaited += wrapper.work
        elif isinstance(handle, View) and wrapper.handles == 1:
            awaited += handle.native.in_the_way
        model.check_no_hang(awaited, f"releasing {self.name}")

    def apply(self, model: Model) -> None:
        handle = model.get(self.name, Handle)
        wrapper = handle.wrapper
        if isinstance(handle, Context):
            model.wait_for(wrapper.work)
        ending = wrapper.ending_with_a_handle()
        must_block = wrapper in ending and not wrapper.owns and wrapper.lifetime.blocks
        if must_block and model.is_held_by_block(handle.native.work):
            released = Absent(records.Released(self.name), must_block)
            is_checked = model.wait_for(handle.native.work, records.Release(self.name), released)
            drop(model, handle)
            if is_checked:
                model.returned(released.record, must_block, is_checked=True)
            return
        _expect_no_early_end(model, handle, ending)
        if must_block:
            model.wait_for(handle.native.work)
        drop(model, handle)


@dataclass(frozen=True)
class Destroy(Step):
    """Destroys a native queue, event, module, kernel, image, list or graph that the application
    has kept."""

    SYCL = None
    name: str

    def check(self, model: Model) -> None:
        native = model.get(self.name, Native)
        require(native.kind != "memory", f"{self.name} is an allocation, which takes Free")
        require(native.kind not in MAPPING_KINDS, f"{self.name} has a step of its own to end it")
        require(native.made_by != "harness", f"the harness destroys {self.name} itself")
        check_destroy(model, native, "Z11")

    def apply(self, model: Model) -> None:
        native = model.get(self.name, Native)
        native.is_alive = False
        for inner in model.natives:
            if inner.is_within(native):
                model.expect.due(inner.end)
        model.expect.now(native.ended("app"), native.rule, absent=_module_outlasts(native))


def check_destroy(model: Model, native: Native, pending_rule: str) -> None:
    name = native.name
    require(native.owner == "app", f"{name} is the runtime's to destroy", "S29")
    require(not native.wrappers, f"a SYCL object still wraps {name}", "S30")
    require(not work.pending(native.work), f"work on {name} may be pending", pending_rule)
    for inner in model.natives:
        if inner.is_within(native):
            lingers = isinstance(inner, Function) and inner.may_linger
            require(not inner.is_alive and not lingers, f"{inner.name} must go first", "Z11")


def is_yet_to_be_signalled(handle: Handle) -> bool:
    """Whether it is a transferred event that only a command of the application's still refers to.
    The runtime can't know of that command."""
    native = handle.native
    is_transferred = native.kind == "event" and native.made_by == "app" and handle.wrapper.owns
    return is_transferred and work.pending(native.work) == native.work[:1]


def untracked(model: Model) -> list[Storage]:
    """The memory under USM objects, whose work the runtime leaves it to the program to wait for."""
    return [view.native for view in model.alive(View) if not view.wrapper.is_tracked]


def drop(model: Model, handle: Handle) -> None:
    """Take a handle away, and end all that it was the last to hold."""
    ending = handle.wrapper.ending_with_a_handle()
    handle.is_alive = False
    handle.wrapper.handles -= 1
    for wrapper in ending:
        native = wrapper.native
        native.wrappers.remove(wrapper)
        for held in wrapper.holds:
            held.holders -= 1
        is_held = model.is_held_by_block(native.work)
        if is_held and _is_shown(native):
            model.expect.not_while_shut(native.ended(), wrapper.lifetime.pending)
        if wrapper.owns:
            native.is_alive = False
            if _is_shown(native):
                _expect_end(model, wrapper, is_held=is_held)
        elif isinstance(native, Storage) and wrapper.is_buffer:
            native.contents.is_known = not wrapper.work
            native.contents.rule = "S37"


def _expect_end(model: Model, wrapper: Wrapper, *, is_held: bool) -> None:
    """The runtime may take until exit."""
    native, rule = wrapper.native, wrapper.lifetime.transfer
    if native.was_asked_for and native.kind != "context":
        rule = "S31"
    cited = ["S29"] * (wrapper.ownership is not None and native.kind not in ("memory", "context"))
    cited += ["S05"] * (wrapper.ownership == "default" and rule != "S05")
    inner = tuple(each.end for each in model.natives if each.end and each.is_within(native))
    ended = native.ended("runtime")
    native.end = model.expect.later(
        ended, *cited, rule, after=inner, absent=_module_outlasts(native), is_held=is_held
    )


def _module_outlasts(native: Native) -> tuple[Absent, ...]:
    module = native.parent
    return (Absent(module.ended(), "S19"),) if module and _is_shown(module) else ()


def _expect_no_early_end(model: Model, handle: Handle, ending: list[Wrapper]) -> None:
    wrapper, native = handle.wrapper, handle.native
    shown = [each for each in ending if _is_shown(each.native)] or [wrapper]
    if not _is_shown(shown[0].native):
        return
    absent = [Absent(each.native.ended(), "S35") for each in shown]
    if native.parent and _is_shown(native.parent):
        absent.append(Absent(native.parent.ended(), "S35"))
    is_context = isinstance(handle, Context)
    # The runtime may destroy its own before the release returns, and a context says only `release`.
    if any(each.owns for each in ending) or (ending and wrapper.is_buffer) or is_context:
        model.expect.anchor(records.Release(handle.name), "S35", absent)
    else:
        rule = wrapper.lifetime.keep if ending else "S35"
        absent = [each._replace(rule=rule) for each in absent]
        model.expect.anchor(records.Released(handle.name), rule, absent)
    if not ending:
        model.expect.not_next(native.ended(), "Z11" if wrapper.holders else "S35")
    elif not wrapper.owns and native.kind == "memory":
        model.expect.not_next(native.ended(), wrapper.lifetime.keep)


def _is_shown(native: Native) -> bool:
    """Whether the ledger shows its end by its name, and that end is a test of the runtime."""
    is_pooled = native.kind == "memory" and native.made_by == "runtime"
    return bool(native.name) and native.owner != "harness" and not is_pooled


def _check_nothing_is_left_in(model: Model, wrapper: Wrapper) -> None:
    """Once its last handle is gone, the runtime may destroy the native object at any release."""
    native = wrapper.native
    for inner in model.natives:
        if inner.is_within(native) and inner.is_alive and inner.owner == "app":
            raise Refusal(f"{native.name} could end while the application has {inner.name}", "Z11")
    is_alone = native.wrappers == [wrapper]
    require(is_alone, f"{native.name} would end while another SYCL object keeps it", "S31")


def _check_work_can_be_awaited(model: Model, handle: Handle) -> None:
    """A kept object can be destroyed only after a wait for its work, so one must stay possible."""
    if isinstance(handle, Context | View):
        return
    for each in work.pending(handle.wrapper.work):
        kept = [native for native in model.natives if native.owner == "app" and each in native.work]
        is_on_usm = each.is_free or any(each in native.work for native in untracked(model))
        require(
            not is_on_usm and (not kept or any(isinstance(native, Storage) for native in kept)),
            f"wait for {handle.name} first: nothing else could tell when its work is done",
            "Z11",
        )
