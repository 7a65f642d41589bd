"""What to say of a case that is unsupported: why its feature is missing, and how to get it."""

from zelit.stacks import catalogue, features
from zelit.stacks.features import ASYNC_SUBMIT, NUMBA_DPEX, PROFILE, TRACE_VALUES, TWO_DEVICES
from zelit.stacks.observation import Observation


def by_feature(observed: Observation, options: str) -> dict[str, str]:
    """`options` select this set-up on a command line."""
    apart = "zeDeviceCanAccessPeer denies one of the first two devices access to the other"
    return {
        PROFILE: f"the case has no counts for this set-up: run `zelit generate {options}`",
        TRACE_VALUES: f"loader {observed.loader} prints no handles, so no free can be tied "
        f"to its allocation: choose the loader {catalogue.LOADERS[-1]}",
        NUMBA_DPEX: f"numba-dpex works on stack {catalogue.NUMBA_DPEX_RELEASE} alone, the last "
        "whose dpctl it was released for",
        ASYNC_SUBMIT: "UR_L0_SERIALIZE or ZE_SERIALIZE makes each submission wait: unset it",
        features.INDEPENDENT_GATES: "a list that waits for an event holds up the device's other "
        "lists, which would hide a runtime that forgot to wait",
        features.REPEATED: "it is a race, so one run shows little: give it --repeat 50",
        TWO_DEVICES: "there is one device only",
        features.PEER_ACCESS: apart if len(observed.devices) > 1 else "it has no peer",
        features.IMAGES: "the device has no images: zeDeviceGetImageProperties gives no size",
        features.SUB_DEVICES: "the first device has no sub-devices: choose `reference:tiled`, "
        "or on a GPU with tiles set ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE",
        **{
            policy: f"zeDriverGetProperties doesn't advertise the policy {policy.split('-')[0]}"
            for policy in features.FREE_POLICIES
        },
        features.RELAXED_LIMITS: "the driver lacks ZE_experimental_relaxed_allocation_limits",
        features.LARGE_MEMORY: "the first device has less than 6 GiB of memory",
        **dict.fromkeys(
            ("!hardware", "discrete || !hardware"),
            "the case could take all of the host's memory or the GPU's: choose a simulated device",
        ),
        **{name: f"{name} needs {needs}" for name, needs in features.EXTENSIONS.items()},
        "emulated": "the case has the emulated card fail an allocation: choose --device emulated",
        "pci-e20b": "the case counts the driver's allocations on an Arc B580",
        "v1": "the case is for adapter v1: choose it with --adapter v1",
        "v2": "the case is for adapter v2: choose it with --adapter v2, on stack 2025.2 or later",
        "v2 || reference": "on adapter v1 a graph's second replay is a race: see replay-ends-early "
        "in docs/findings.md",
        "v2 || reference || repeated": "on adapter v1 it crashes Intel's driver now and then: see "
        "event-writes-to-freed-list in docs/findings.md, and give it --repeat 50",
        "v1 || reference": "on adapter v2 it could crash the driver: see kept-queue-used-late "
        "in docs/findings.md",
        **observed.lacks,
    }
