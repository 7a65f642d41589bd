"""A program as a test in C++, in the manner of intel/llvm's sycl/test-e2e.

cpp_steps.j2 has each step's statements, and cpp_helpers.j2 the functions that those call.
"""

import re
import subprocess
from collections.abc import Callable, Sequence
from itertools import accumulate, count

import clang_format

from zelit.cases.emitters.standalone.writer import Paragraph, Test, Watch, Writer, helpers, module
from zelit.program import work
from zelit.program.model import PARENT, Model
from zelit.program.objects import Context, Device, Handle, Native, Object
from zelit.program.step import Step
from zelit.program.steps.buffers import Range
from zelit.program.steps.ipc import GetIpc
from zelit.program.steps.memory import Allocation
from zelit.program.steps.processes import Join

_STEP_FILES = ("cpp_steps.j2", "cpp_mapped_steps.j2", "cpp_graph_steps.j2")

# The variables that the frame and the macros have for themselves.
_RESERVED = {
    *("Device", "Device1", "Devices", "ZeDevice", "ZeDevice1", "ZeDriver", "Opener", "Globals"),
    *("L0", "ZE", "CGH", "I", "Data", "In", "Out", "Handle", "Pointer", "Coords", "Round"),
    *("ZeError", "Launch", "Start", "Answer", "Base", "Size", "Fall"),
    *("Board", "Note", "Peer", "Chunk", "Left", "Limit", "Recorded", "Wrapped"),
}

_ASYNC_HEADERS = "sycl/ext/oneapi/experimental/async_alloc"

# A test includes a header if it has a word that starts so.
_HEADERS = {
    "level_zero/zes_api.h": r"zes[A-Z_]",
    "level_zero/layers/zel_tracing_api.h": r"zelTracer",
    "level_zero/layers/zel_tracing_register_cb.h": r"zelTracer",
    f"{_ASYNC_HEADERS}/async_alloc.hpp": r"syclexp::async_",
    f"{_ASYNC_HEADERS}/memory_pool.hpp": r"\w*memory_pool",
    "algorithm": r"std::(copy_n|sort|max|find)",
    "any": r"std::any",
    "atomic": r"std::atomic",
    "cassert": r"assert\(",
    "cerrno": r"errno",
    "chrono": r"std::chrono",
    "cstdint": r"u?int\d+_t",
    "cstdio": r"std::printf",
    "cstdlib": r"std::(exit|abort)",
    "cstring": r"std::mem(cpy|cmp|set)",
    "filesystem": r"std::filesystem",
    "fstream": r"std::[io]fstream",
    "iostream": r"std::(cout|cerr)",
    "map": r"std::map",
    "memory": r"std::shared_ptr",
    "mutex": r"std::mutex",
    "numeric": r"std::iota",
    "optional": r"std::optional",
    "stdexcept": r"std::runtime_error",
    "string": r"std::(to_)?string",
    "thread": r"std::(this_)?thread",
    "vector": r"std::vector",
    "dlfcn.h": r"dlsym",
    "sys/mman.h": r"mmap\(",
    "sys/prctl.h": r"prctl\(",
    "sys/resource.h": r"rlimit",
    "sys/socket.h": r"socketpair",
    "sys/wait.h": r"waitpid",
    "unistd.h": r"fork\(",
}


def test(steps: Sequence[Step], watch: Watch | None = None, about: str = "") -> Test:
    """Its text is yet to be `formatted`. `about` is for the comment at its top."""
    final, watch, functions = Model(steps), watch or Watch(), []
    steps = [*steps, *[Join()] * bool(final.turn)]
    parent = _Writer(steps, watch)
    if final.other:
        child = _Writer(steps, Watch(balanced=()), final.child.name)
        functions.append(child.function(steps)[0])
        parent.inputs, parent.others = child.inputs, child.paragraphs
    main, closing = parent.function(steps)
    functions.append(main)
    code = "\n\n".join([*helpers("cpp_helpers.j2", "\n".join(functions)), *functions])
    headers = [name for name, word in _HEADERS.items() if re.search(rf"\b{word}", code)]
    return parent.test(
        "test.cpp", "cpp_test.j2", "//", about=about, headers=headers, code=code, closing=closing
    )


def formatted(text: str) -> str:
    """In LLVM's style, which leaves the lines for lit and FileCheck whole."""
    style = "{BasedOnStyle: LLVM, SortIncludes: Never, CommentPragmas: '^ [A-Z][-A-Z0-9_]+:'}"
    command = [
        clang_format.get_executable("clang-format"),
        f"--style={style}",
        "--assume-filename=test.cpp",
    ]
    return subprocess.check_output(command, input=text, encoding="utf-8")


class _Writer(Writer):
    LANGUAGE = "C++"
    PRINT = 'std::cout << "{text}" << std::endl;'
    PRINT_HANDLE = 'std::cout << "{name} is " << (void *){handle} << std::endl;'

    def __init__(self, steps: Sequence[Step], watch: Watch, process: str = PARENT) -> None:
        super().__init__(steps, watch, process)
        self.had_turn = process == PARENT  # before the step that is being written
        self.prologue: dict[str, None] = {}
        self.epilogue: dict[str, None] = {}
        self._variables: dict[tuple[object, str], str] = {}
        self._alive: list[set[Object]] = []  # after each step
        self._released: dict[Handle, int] = {}

    # For the macros. An object is given by its name, or as it is.

    def v(self, of: str | Object, form: str = "{}") -> str:
        """An object's variable, or with a `form` such as "{}Pool" another that belongs to it."""
        found = self._object(of)
        key = (found or of, form)
        if key not in self._variables:
            stem = form.format((found.name if found else str(of)).title().replace("_", ""))
            taken = _RESERVED.union(self._variables.values())
            choices = (f"{stem}{number if number > 1 else ''}" for number in count(1))
            self._variables[key] = next(each for each in choices if each not in taken)
        return self._variables[key]

    def ze(self, of: str | Object | Device) -> str:
        """The native handle of a device, a context, a gate or any other native object."""
        if isinstance(of, Device):
            is_whole = of.sub_device is None
            return (
                f"Ze{self.device(of)}" if is_whole else f"sycl::get_native<L0>({self.device(of)})"
            )
        found = self._object(of)
        if isinstance(found, Context):
            return self.v(found.native.context, "Ze{}")
        assert isinstance(found, Native)
        return self.v(found, "Ze{}" if found.made_by == "harness" else "{}")

    def device(self, of: int | Device) -> str:
        index, sub_device = of if isinstance(of, Device) else (of, None)
        whole = f"Device{index or ''}"
        return whole if sub_device is None else f"subDevice({whole}, {sub_device})"

    def before(self, caller: Callable[[], str]) -> str:
        """Statements for the start of main, before any of SYCL's objects. Each goes there once."""
        self.prologue[caller().strip()] = None
        return ""

    def after(self, caller: Callable[[], str]) -> str:
        """Statements for when all of SYCL's objects are gone. The last to be given runs first."""
        self.epilogue[caller().strip()] = None
        return ""

    def release(self, name: str) -> str:
        """The statement that drops a handle, which must have been declared with `auto`."""
        handle = self.model.objects[name]
        assert isinstance(handle, Handle)
        self._released[handle] = len(self.paragraphs)
        return f"{self.v(handle)}.reset();"

    def objects(self, names: Sequence[str]) -> list[Object]:
        return [self.model.objects[name] for name in names]

    def is_released(self, name: str) -> bool:
        """Whether the program drops this context before its end."""
        return not self.final.objects[name].is_alive

    def slot(self, handle: str) -> int:
        """Where an IPC handle is posted, which both processes must agree on."""
        names = [step.name for step in self.final.steps if isinstance(step, GetIpc)]
        return ["", *names].index(handle)

    def function_of(self, process: str) -> str:
        return f"run{process.title().replace('_', '')}"

    # For `test`.

    def function(self, steps: Sequence[Step]) -> tuple[str, list[str]]:
        """The process's function, and the comments that follow it."""
        known = {name: getattr(self, name) for name in ("v", "ze", "device", "before", "after")}
        files = ["cpp_level_zero_steps.j2"] * (not self.final.has_sycl)
        macros = [module(file, self, **known) for file in (*files, *_STEP_FILES)]
        for step in steps:
            self.take(step, macros)
        self.model.switch_to(self.process)
        last = self.last_statements()
        self.end_handles()
        closing = self.add_checks()

        body = ""
        for each in self.paragraphs:
            if self.process != PARENT:  # the two outputs are checked apart, in their own orders
                each.comments = [re.sub("^CHECK", "CHILD", line) for line in each.comments]
            gap = "\n" if each.comments or "\n" in each.code else ""
            lines = [*(f"// {line}" for line in each.comments), each.code]
            body += gap + "\n".join(filter(None, lines)) + "\n" * bool(each.code) + gap
        frame, prologue = module("cpp_main.j2", self), [*self.prologue] * self.final.has_sycl
        if self.final.process.is_late:
            return frame.late_child(body.strip()).strip(), closing
        return frame.main(
            prologue, (body + last).strip(), [*reversed(self.epilogue)]
        ).strip(), closing

    def handle(self, name: str) -> str:
        return self.ze(name)

    def take(self, step: Step, macros: Sequence[object]) -> Paragraph:
        hoisted = len(self.prologue)
        paragraph = super().take(step, macros)
        if not self.model.has_sycl:  # then there is no block for them to stand outside of
            paragraph.code = "\n".join([*[*self.prologue][hoisted:], paragraph.code]).strip()
        self.had_turn = self.model.process.name == self.process
        alive = self.model.alive(Object)
        self._alive.append({each for each in alive if not isinstance(each, Range)})
        return paragraph

    def last_statements(self) -> str:
        """For the work that is still pending on a context's own queue. Without SYCL, what the
        program has left is freed too."""
        model = self.model
        busy = [each for each in model.alive(Context) if work.pending(each.wrapper.work)]
        if model.has_sycl:
            return "".join(f"{self.v(each)}.wait();\n" for each in busy if not self.leaves_objects)
        waits = [f"zeCommandListHostSynchronize({self.v(each)}, UINT64_MAX)" for each in busy]
        left = model.alive(Allocation)
        frees = [f"zeMemFree({self.ze(each.context)}, {self.v(each)})" for each in left]
        return "".join(f"ZE({call});\n" for call in waits + frees)

    def end_handles(self) -> None:
        """Put each handle that is dropped in a block of its own, or else in a std::optional."""
        codes = [each.code for each in self.paragraphs]
        depths = [0, *accumulate(code.count("{") - code.count("}") for code in codes)]
        alive = [set[Object](), *self._alive]
        for handle, last in self._released.items():
            first = next(number for number, each in enumerate(self._alive) if handle in each)
            name, start, end = self.v(handle), self.paragraphs[first], self.paragraphs[last]
            is_nested = min(depths[first : last + 2]) == depths[first] == depths[last + 1]
            if is_nested and alive[last + 1] <= alive[first]:
                start.code = "{\n" + start.code
                end.code = end.code.replace(f"{name}.reset();", "}")
                continue
            start.code = start.code.replace(f"auto {name} =", f"std::optional {name} =")
            for each in self.paragraphs[first + 1 : last + 1]:
                each.code = re.sub(rf"\b{name}\b(?!\.reset\()(\.?)", _through_optional, each.code)

    def _object(self, of: str | Object) -> Object | None:
        return self.model.objects.get(of) if isinstance(of, str) else of


def _through_optional(use: re.Match[str]) -> str:
    return f"{use[0][:-1]}->" if use[1] else f"*{use[0]}"
