"""Make numba-dpex's SPIR-V valid, reproducible, and fit for a plain SYCL launch."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from zelit.errors import ZelitError

MAGIC = 0x07230203
HEADER_WORDS = 5
BOUND = 3  # the header word that holds the first unused id

INPUT_STORAGE, FUNCTION_STORAGE = 1, 7
BUILT_IN, LINKAGE_ATTRIBUTES = 11, 41
NO_SIGNED_WRAP, NO_UNSIGNED_WRAP = 4469, 4470
EXPORT = 0


class Op(IntEnum):
    """The opcodes that the repair reads, as the SPIR-V specification numbers them."""

    NAME = 5
    EXT_INST = 12
    ENTRY_POINT = 15
    TYPE_POINTER = 32
    CONSTANT = 43
    FUNCTION = 54
    FUNCTION_END = 56
    VARIABLE = 59
    LOAD = 61
    STORE = 62
    PTR_ACCESS_CHAIN = 67
    IN_BOUNDS_PTR_ACCESS_CHAIN = 70
    DECORATE = 71
    COMPOSITE_EXTRACT = 81


# Where an instruction's literals stand. Every other operand is taken for an id, so a literal that
# isn't listed can at worst cause a refusal, never a wrong module.
LITERALS: dict[int, range] = {
    Op.EXT_INST: range(3, 4),
    Op.FUNCTION: range(2, 3),
    Op.VARIABLE: range(2, 3),
    Op.LOAD: range(3, 5),
    Op.STORE: range(2, 4),
    Op.COMPOSITE_EXTRACT: range(3, 0x10000),
}


@dataclass(eq=False)
class Instruction:
    opcode: int
    operands: list[int]

    @property
    def result(self) -> int:
        """The id that it defines, for an instruction that has a result type."""
        return self.operands[1]

    def uses(self, value: int) -> bool:
        literals = LITERALS.get(self.opcode, range(0))
        return any(word == value and at not in literals for at, word in enumerate(self.operands))


@dataclass
class Module:
    header: list[int]
    declarations: list[Instruction]  # all that comes before the first function
    code: list[Instruction]

    @classmethod
    def parse(cls, binary: bytes) -> "Module":
        count, rest = divmod(len(binary), 4)
        if rest or count < HEADER_WORDS or binary[:4] != struct.pack("<I", MAGIC):
            raise ZelitError("it is not little-endian SPIR-V")
        words = list(struct.unpack(f"<{count}I", binary))
        module = cls(words[:HEADER_WORDS], [], [])
        at = HEADER_WORDS
        while at < count:
            length, opcode = divmod(words[at], 0x10000)
            if not 0 < length <= count - at:
                raise ZelitError(f"the instruction at word {at} is cut short")
            section = module.code if module.code or opcode == Op.FUNCTION else module.declarations
            section.append(Instruction(opcode, words[at + 1 : at + length]))
            at += length
        if not module.code or module.code[-1].opcode != Op.FUNCTION_END:
            raise ZelitError("it is cut short: it doesn't end with a whole function")
        return module

    def __bytes__(self) -> bytes:
        words = list(self.header)
        for each in self.declarations + self.code:
            words += [(len(each.operands) + 1) << 16 | each.opcode, *each.operands]
        return struct.pack(f"<{len(words)}I", *words)

    def declared(self, opcode: Op) -> list[Instruction]:
        return [each for each in self.declarations if each.opcode == opcode]

    def decorations(self, *kinds: int) -> list[Instruction]:
        return [each for each in self.declared(Op.DECORATE) if each.operands[1] in kinds]

    def users(self, definition: Instruction) -> list[Instruction]:
        value = definition.result
        return [each for each in self.code if each is not definition and each.uses(value)]

    def remove(self, *unwanted: Instruction) -> None:
        self.declarations = [each for each in self.declarations if each not in unwanted]
        self.code = [each for each in self.code if each not in unwanted]

    def undefine(self, definition: Instruction) -> None:
        """Remove an instruction, and the decorations of its result."""
        value = definition.result
        self.remove(definition, *(d for d in self.declared(Op.DECORATE) if d.operands[0] == value))

    def new_id(self) -> int:
        self.header[BOUND] += 1
        return self.header[BOUND] - 1


def repair(binary: bytes, name: str, dimensions: int) -> bytes:
    """Repair the module of one kernel whose range has `dimensions`, and call its entry `name`."""
    try:
        module = Module.parse(binary)
        _drop_mangled_names(module)
        _drop_environment_variables(module)
        _let_integers_wrap(module)
        built_ins = list(_built_ins(module))
        for variable in built_ins:
            vector = _make_input(module, variable)
            _load_whole(module, variable, vector)
            _reverse_dimensions(module, variable, dimensions)
        _declare_entry_point(module, name, built_ins)
    except ZelitError as error:
        raise ZelitError(f"can't repair the SPIR-V of {name}: {error}") from error
    except (LookupError, ValueError) as error:  # too few operands, or an undefined id
        raise ZelitError(f"can't repair the SPIR-V of {name}: it is malformed") from error
    return bytes(module)


def _drop_mangled_names(module: Module) -> None:
    """They spell the compiling device, and count the functions that were compiled before."""
    exports = [d for d in module.decorations(LINKAGE_ATTRIBUTES) if d.operands[-1] == EXPORT]
    module.remove(*module.declared(Op.NAME), *exports)


def _drop_environment_variables(module: Module) -> None:
    """Numba leaves one for each function, in a storage class that is invalid at module scope."""
    for variable in module.declared(Op.VARIABLE):
        if variable.operands[2] == FUNCTION_STORAGE:
            if module.users(variable):
                raise ZelitError(f"the module-scope Function variable %{variable.result} is in use")
            module.undefine(variable)


def _let_integers_wrap(module: Module) -> None:
    """Numba marks signed overflow as undefined, but expected data count on it wrapping."""
    module.remove(*module.decorations(NO_SIGNED_WRAP, NO_UNSIGNED_WRAP))


def _built_ins(module: Module) -> Iterator[Instruction]:
    ids = {decoration.operands[0] for decoration in module.decorations(BUILT_IN)}
    for variable in module.declared(Op.VARIABLE):
        if variable.result not in ids:
            raise ZelitError(f"the module-scope variable %{variable.result} is not a built-in")
        if variable.operands[2] == INPUT_STORAGE:
            raise ZelitError("its built-ins are inputs already, so it isn't numba-dpex's output")
        yield variable


def _make_input(module: Module, variable: Instruction) -> int:
    """Move a built-in from global memory to the Input storage class. Return its value's type."""
    pointees = {p.operands[0]: p.operands[2] for p in module.declared(Op.TYPE_POINTER)}
    pointee = pointees[variable.operands[0]]
    pointer = module.new_id()  # unlike other types, a pointer type may be declared twice
    declaration = Instruction(Op.TYPE_POINTER, [pointer, INPUT_STORAGE, pointee])
    module.declarations.insert(module.declarations.index(variable), declaration)
    variable.operands = [pointer, variable.result, INPUT_STORAGE]
    return pointee


def _load_whole(module: Module, variable: Instruction, vector: int) -> None:
    """Replace loads through a pointer to one component, which GPU compilers can't lower."""
    for chain in module.users(variable):
        if chain.opcode == Op.LOAD:
            continue
        component = _component(module, chain)
        loads = module.users(chain)
        if component is None or any(load.opcode != Op.LOAD for load in loads):
            raise _unknown_use(variable)
        whole = Instruction(Op.LOAD, [vector, module.new_id(), variable.result])
        module.code.insert(module.code.index(chain), whole)
        module.undefine(chain)
        for load in loads:
            load.opcode = Op.COMPOSITE_EXTRACT
            load.operands[2:] = [whole.result, component]


def _component(module: Module, chain: Instruction) -> int | None:
    """The constant `n`, if the instruction computes `&vector[0][n]`."""
    if chain.opcode not in (Op.PTR_ACCESS_CHAIN, Op.IN_BOUNDS_PTR_ACCESS_CHAIN):
        return None
    constants = {c.result: c.operands[2] for c in module.declared(Op.CONSTANT)}
    indices = [constants.get(index) for index in chain.operands[3:]]
    return indices[1] if len(indices) == 2 and indices[0] == 0 else None


def _reverse_dimensions(module: Module, variable: Instruction, dimensions: int) -> None:
    """SYCL puts a range's last dimension in component 0, where numba-dpex reads the first.

    Its own launcher makes up for that by reversing the range. No other launcher does.
    """
    for load in module.users(variable):
        for extract in module.users(load):
            if extract.opcode != Op.COMPOSITE_EXTRACT:
                raise _unknown_use(variable)
            component = extract.operands[3]
            if component >= dimensions:
                raise ZelitError(f"it reads dimension {component} of a {dimensions}-D range")
            extract.operands[3] = dimensions - 1 - component


def _unknown_use(variable: Instruction) -> ZelitError:
    return ZelitError(
        f"the built-in %{variable.result} is used other than by reading a constant dimension"
    )


def _declare_entry_point(module: Module, name: str, inputs: list[Instruction]) -> None:
    entry_points = module.declared(Op.ENTRY_POINT)
    if len(entry_points) != 1:
        raise ZelitError(f"it has {len(entry_points)} entry points, not one")
    (entry_point,) = entry_points
    functions = [each.result for each in module.code if each.opcode == Op.FUNCTION]
    if entry_point.operands[1] not in functions:
        raise ZelitError("it is cut short: its entry point has no function")
    text = name.encode()
    text += bytes(4 - len(text) % 4)  # at least one NUL, then up to a whole word
    words = struct.unpack(f"<{len(text) // 4}I", text)
    entry_point.operands[2:] = [*words, *(variable.result for variable in inputs)]
