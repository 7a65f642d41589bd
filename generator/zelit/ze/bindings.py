"""ctypes bindings for Level Zero, each made from the ABI description when it is first used.

    ze = Loader()
    ze.call("zeInit", 0)
    [driver] = ze.list("zeDriverGet")
    context = ze.call("zeContextCreate", driver, struct("ze_context_desc_t"))

Wherever C takes a pointer, as a parameter or as a struct's field, give an address, None, a struct
or other ctypes object, bytes, str, or a list (which becomes an array). Calls release the GIL.
"""

from __future__ import annotations

import ctypes

from zelit.ze.abi import ABI, Variable

TYPE_CHECKING = False  # importing typing would double the cost of this module
if TYPE_CHECKING:
    import builtins
    from typing import Any

_RESULT_NAMES = {value: name for name, value in ABI.enums["ze_result_t"].items()}

# C type -> ctypes type. Structs join as they are needed.
_types: dict[str, Any] = {
    "char": ctypes.c_char,
    "char*": ctypes.c_char_p,
    "int32_t": ctypes.c_int32,
    "int64_t": ctypes.c_int64,
    "size_t": ctypes.c_size_t,
    "uint8_t": ctypes.c_uint8,
    "uint32_t": ctypes.c_uint32,
    "uint64_t": ctypes.c_uint64,
    **dict.fromkeys(ABI.enums, ctypes.c_uint32),
    **dict.fromkeys(ABI.handles, ctypes.c_void_p),
}


class ZeError(Exception):
    """A call returned something other than success; ZE_RESULT_NOT_READY counts."""

    def __init__(self, call: str, result: str, outputs: Any = None) -> None:
        super().__init__(call, result)
        self.call = call
        self.result = result
        self.outputs = outputs  # a failed zeModuleCreate still gives its build log

    def __str__(self) -> str:
        return f"{self.call} returned {self.result}"


def constant(name: str) -> int:
    """The value of an enum's member or of a structure type."""
    for constants in (*ABI.enums.values(), ABI.stypes):
        if name in constants:
            return constants[name]
    raise KeyError(f"the ABI description has no constant {name}")


def struct(name: str, /, **fields: Any) -> Any:
    """A zeroed struct with its stype and these fields set. It keeps alive what they point to."""
    description = ABI.structs[name]
    instance = _ctype(name)()
    instance.referents = []
    if description.stype is not None:
        instance.stype = description.stype
    types = {field.name: field.type for field in description.fields}
    for field, value in fields.items():
        if field not in types:
            raise TypeError(f"{name} has no field {field}")
        setattr(instance, field, _to_c(types[field], value, instance.referents))
    return instance


class Loader:
    """The Level Zero loader. Raises OSError if the library can't be opened."""

    def __init__(self, library: str = "libze_loader.so.1") -> None:
        self._library = ctypes.CDLL(library)
        self._functions: dict[str, Any] = {}

    def call(self, name: str, *arguments: Any) -> Any:
        """Call with the in-parameters, and return the out-parameters: None, one, or a tuple."""
        parameters = ABI.functions[name].parameters
        if any(parameter.role == "items" for parameter in parameters):
            raise TypeError(f"{name} gives a list: use Loader.list")
        cells = {p.name: _pointee(p.type)() for p in parameters if p.role == "out"}
        returned = self._invoke(name, arguments, cells)
        if ABI.functions[name].returns != "ze_result_t":
            return returned
        values = tuple(cell.value for cell in cells.values())
        outputs = values if len(values) > 1 else next(iter(values), None)
        _check(name, returned, outputs)
        return outputs

    def list(self, name: str, *arguments: Any) -> builtins.list[Any]:
        """Ask for a list's length, then for its items: handles, structs or names."""
        return list(self._items(name, arguments))

    def bytes(self, name: str, *arguments: Any) -> builtins.bytes:
        """As `list`, for a binary, or for text with its closing NUL."""
        return bytes(self._items(name, arguments))

    def bind_extension(self, driver: int, name: str) -> None:
        """Make callable a function that only zeDriverGetExtensionFunctionAddress gives."""
        address = self.call("zeDriverGetExtensionFunctionAddress", driver, name)
        self._functions[name] = _prototype(name)(address)

    def _items(self, name: str, arguments: tuple[Any, ...]) -> Any:
        by_role = {parameter.role: parameter for parameter in ABI.functions[name].parameters}
        if "items" not in by_role:
            raise TypeError(f"{name} gives no list: use Loader.call")
        count, items = by_role["count"], by_role["items"]
        length = _pointee(count.type)()
        _check(name, self._invoke(name, arguments, {count.name: length, items.name: None}))
        array = (_pointee(items.type) * length.value)()
        description = ABI.structs.get(items.type.rstrip("*"))
        if description and description.stype is not None:
            for item in array:
                item.stype = description.stype
        if length.value:
            _check(name, self._invoke(name, arguments, {count.name: length, items.name: array}))
        return (_pointee(items.type) * min(length.value, len(array))).from_buffer(array)

    def _invoke(self, name: str, arguments: tuple[Any, ...], storage: dict[str, Any]) -> Any:
        """Call with `storage` for the parameters that it names, and `arguments` for the rest."""
        parameters = ABI.functions[name].parameters
        inputs = [parameter.name for parameter in parameters if parameter.name not in storage]
        if len(arguments) != len(inputs):
            raise TypeError(f"{name} takes ({', '.join(inputs)}), but got {len(arguments)} values")
        values = dict(zip(inputs, arguments, strict=True)) | storage
        referents: builtins.list[Any] = []
        return self._function(name)(*[_to_c(p.type, values[p.name], referents) for p in parameters])

    def _function(self, name: str) -> Any:
        if name not in self._functions:
            try:
                self._functions[name] = _prototype(name)((name, self._library))
            except AttributeError:  # the loader is older than the function
                raise ZeError(name, "ZE_RESULT_ERROR_UNSUPPORTED_VERSION") from None
        return self._functions[name]


def _check(name: str, result: int, outputs: Any = None) -> None:
    if result != 0:
        raise ZeError(name, _RESULT_NAMES.get(result, f"{result:#x}"), outputs)


def _prototype(name: str) -> Any:
    function = ABI.functions[name]
    types = [ctypes.c_void_p if "*" in p.type else _ctype(p.type) for p in function.parameters]
    return ctypes.CFUNCTYPE(_ctype(function.returns), *types)


def _ctype(c_type: str) -> Any:
    c_type = c_type.removeprefix("const ")
    if c_type not in _types:
        if c_type.endswith("*"):
            return ctypes.c_void_p
        fields = [(field.name, _field_ctype(field)) for field in ABI.structs[c_type].fields]
        # Two threads may get here at once; both must end up with the same class.
        _types.setdefault(c_type, type(c_type, (ctypes.Structure,), {"_fields_": fields}))
    return _types[c_type]


def _field_ctype(field: Variable) -> Any:
    return _ctype(field.type) * field.length if field.length else _ctype(field.type)


def _pointee(c_type: str) -> Any:
    return _ctype(c_type.removesuffix("*"))


def _to_c(c_type: str, value: Any, referents: list[Any]) -> Any:
    """`value` as ctypes takes it for `c_type`. What a pointer refers to is added to `referents`."""
    if not c_type.endswith("*") or value is None or isinstance(value, int):
        return value
    if isinstance(value, str):
        value = value.encode()
    if isinstance(value, bytes):
        if _ctype(c_type) is ctypes.c_char_p:
            return value
        value = ctypes.create_string_buffer(value)
    elif isinstance(value, list):
        if not value:
            return None
        items = [_to_c(c_type.removesuffix("*"), item, referents) for item in value]
        value = (_pointee(c_type) * len(items))(*items)
    elif isinstance(value, ctypes.Structure):
        expected = c_type.removeprefix("const ").removesuffix("*")
        if expected not in ("void", type(value).__name__):
            raise TypeError(f"expected a {expected}, but got a {type(value).__name__}")
    referents.append(value)
    return ctypes.addressof(value)
