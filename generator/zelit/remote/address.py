"""From `--on` to a target."""

import importlib
from collections.abc import Sequence

from zelit.errors import ZelitError, unknown
from zelit.remote.target import Target

# Each module has `target(scheme, places)`, where a place is what follows the `://` of one --on.
_MODULES = {"ssh": "ssh", "slurm": "slurm", "podman": "container", "docker": "container"}

FORMS = "ssh://HOST, slurm://PARTITION, podman://IMAGE or docker://IMAGE"


def parse(addresses: Sequence[str]) -> Target:
    places: dict[str, list[str]] = {}
    for address in addresses:
        scheme, separator, place = address.partition("://")
        if not (separator and place and address.isprintable()):
            raise ZelitError(f"--on {address!r}: a target is {FORMS}")
        if scheme not in _MODULES:
            raise unknown("kind of target", scheme, _MODULES)
        if place in places.setdefault(scheme, []):
            raise ZelitError(f"--on {address} is given twice")
        places[scheme].append(place)
    if len(places) > 1:
        raise ZelitError(f"--on names {' and '.join(places)}: one run takes one kind of target")
    [(scheme, given)] = places.items()
    module = importlib.import_module(f"{__package__}.{_MODULES[scheme]}")
    target: Target = module.target(scheme, given)
    return target
