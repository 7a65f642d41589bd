"""explain looks into launches and copies only once a process has two contexts."""

import pytest

USES = {
    "zeCommandListAppendMemoryCopy": "hCommandList=0xa1, dstptr=0x9000, srcptr=0x1000, size=8",
    "zeCommandListAppendLaunchKernel": "hCommandList=0xa1, hKernel=0xe1",
}


@pytest.mark.parametrize("call", USES)
@pytest.mark.parametrize("context", ["0xc1", "0xc2", "0xdef"])  # no call creates the last
def test_work_in_another_context_is_found(explained, call, context):
    calls = [
        ("zeInit", "flags=1"),
        ("zeContextCreate", "hDriver=0xd, phContext=0xc1"),
        ("zeContextCreate", "hDriver=0xd, phContext=0xc2"),
        ("zeMemAllocDevice", "hContext=0xc1, size=64, hDevice=0xde, pptr=0x1000"),
        ("zeModuleCreate", "hContext=0xc1, hDevice=0xde, phModule=0xb1"),
        ("zeCommandListCreateImmediate", f"hContext={context}, hDevice=0xde, phCommandList=0xa1"),
        ("zeKernelCreate", "hModule=0xb1, phKernel=0xe1"),
        (call, USES[call]),
    ]
    prefix = "[2026-01-01 00:00:00.000] [thread-id: 7] [trace] SUCCESS (ZE_RESULT_SUCCESS) in"
    answer = explained("".join(f"{prefix} {name}({values})\n" for name, values in calls))
    found = [(each["kind"], each["line"]) for each in answer["findings"]]
    assert found == ([] if context == "0xc1" else [("wrong-context", len(calls))])
