"""The shape of run.json, checked once so that no reader trips over a damaged file."""

from typing import Any

from zelit.errors import ZelitError

# A type stands for itself, [X] for a list of X, {str: X} for a map to X, and (X, None) for an X
# that may be null. A key that ends in ? may be absent. Keys that aren't named here are let be.
OUTCOME = {
    "id": str,
    "adapter": str,
    "params": {str: str},
    "rules": [str],
    "status": str,
    "seconds": float,
    "signature": (str, None),
    "summary?": (str, None),
    "unexcused?": [str],
    "unmet?": [str],
    "trace?": (str, None),
    "message?": (str, None),
    "digest?": (str, None),
    "node?": (str, None),
}
_ADAPTER = {"platform": str, "features": [str], "libraries": [str], "variables": {str: str}}
_STACK = {
    **dict.fromkeys(("name", "release", "dpctl", "loader"), str),
    "adapters": {str: _ADAPTER},
    "digests?": {str: str},
    "replaced?": {str: str},
}
_DEVICE = {"name": str, "pci_id": str, "driver_version": str}
_DEVICES = {"name": str, "devices": [_DEVICE]}
_HOST = {"kernel": str, "gpus": [{"pci_id": str}]}
_TARGET = {
    **{key: [str] for key in ("on", "paths")},
    **{key: {str: str} for key in ("options", "flags", "variables")},
    **dict.fromkeys(("junit", "content"), (str, None)),
    "each_node": bool,
    "nodes": [(str, None)],
    "facts": dict,
}
_SHARD = {
    **dict.fromkeys(("node", "reason", "run"), (str, None)),
    "number": float,
    "status": str,
    "stack": (_STACK, None),
    "host": (_HOST, None),
    "device": (_DEVICES, None),
}
RECORD = {
    "zelit": str,
    "started": str,
    "resumed?": [str],
    "complete": bool,
    "reason": (str, None),
    "simulated": (bool, None),
    "lit?": {"folder": str, "arguments": [str], "variables": {str: str}},
    "selection": ({str: str}, None),
    "stack": (_STACK, None),
    "host": _HOST,
    "device": (_DEVICES, None),
    "target?": _TARGET,
    "shards?": [_SHARD],
    "not_run?": [str],
    "tests": [OUTCOME],
}

_WORDS = {
    str: "a string",
    bool: "true or false",
    float: "a number",
    list: "a list",
    dict: "an object",
}


def check(value: Any, shape: Any, where: str = "") -> None:
    if isinstance(shape, tuple):
        if value is not None:
            check(value, shape[0], where)
        return
    kind = shape if isinstance(shape, type) else type(shape)
    if type(value) not in ((int, float) if kind is float else (kind,)):
        raise ZelitError(f"`{where or '.'}` must be {_WORDS[kind]}, not {value!r:.40}")
    if shape is dict:
        return
    if kind is list:
        for index, item in enumerate(value):
            check(item, shape[0], f"{where}[{index}]")
    elif kind is dict and str in shape:
        for key, item in value.items():
            check(item, shape[str], f"{where}[{key!r}]")
    elif kind is dict:
        for name, inner in shape.items():
            key = name.removesuffix("?")
            if key in value:
                check(value[key], inner, f"{where}.{key}")
            elif key == name:
                raise ZelitError(f"`{where}.{key}` is missing")
