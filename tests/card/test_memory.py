"""Copies, peers, sysman, exported and virtual memory, through Intel's driver."""

import pytest

pytestmark = pytest.mark.emulated


@pytest.mark.parametrize("ordinal", [0, 1], ids=["compute", "copy"])
def test_copies_and_fills_of_awkward_sizes(play, ordinal):
    def scenario(r, ordinal):
        import random

        size, commands = 300_007, r.immediate(synchronous=True, ordinal=ordinal)
        expected = bytearray(random.Random(0).randbytes(size))
        source, target = r.alloc("device", size, data=bytes(expected)), r.alloc("device", size)
        assert r.fetch(target, 16) == r.FRESH * 16
        r.copy(commands, target, source, size)
        r.copy(commands, target + 3, source + 70_001, 100_003)
        expected[3:100_006] = expected[70_001:170_004]
        for start, pattern, count in [
            (200_001, b"x", 70_001),
            (4096, b"1" if ordinal else b"four", 20_001),
        ]:
            r.fill(commands, target + start, pattern, len(pattern) * count)
            expected[start : start + len(pattern) * count] = pattern * count
        assert r.fetch(target, size) == expected

    play(scenario, ordinal)


def test_a_gate_holds_work_back(play):
    def scenario(r):
        commands, gate, memory = r.immediate(), r.event(), r.alloc(data=b"shut")
        r.fill(commands, memory, b"open", 4, waits=[gate])
        r.assert_pending(commands)
        assert r.read(memory, 4) == b"shut"
        r.signal(gate)
        r.finish(commands)
        assert r.read(memory, 4) == b"open"

    play(scenario)


@pytest.mark.parametrize(("preset", "peers"), [("battlemage", True), ("no-peers", False)])
def test_peer_access(play, preset, peers):
    def scenario(r, peers):
        first, second = r.devices
        assert r.call("zeDeviceCanAccessPeer", first, second) == peers
        assert r.call("zeDeviceCanAccessPeer", second, first) == peers
        if peers:
            near, far = r.alloc("device", data=b"over"), r.alloc("device", device=second)
            r.copy(r.immediate(second, synchronous=True), far, near, 4)
            assert r.fetch(far, 4) == b"over"

    play(scenario, peers, preset=preset)


def free_memory_follows(r, returned):
    r.call("zesInit", 0)
    device = r.list("zesDeviceGet", r.list("zesDriverGet")[0])[0]
    [module] = r.list("zesDeviceEnumMemoryModules", device)

    def used():
        state = r.filled("zesMemoryGetState", "zes_mem_state_t", module)
        assert state.size == 12 << 30
        return state.size - state.free

    before = used()
    memory = r.alloc("device", 2 << 30)  # too large for the driver to keep for reuse
    r.call("zeContextMakeMemoryResident", r.context, r.device, memory, 2 << 30)
    assert (used() - before) >> 30 == 2
    r.free(memory)
    assert (used() - before) >> 30 == (0 if returned else 2)


# On xe the driver has only zesInit's sysman, which the older variable must not keep from starting.
@pytest.mark.parametrize("env", [{}, {"ZES_ENABLE_SYSMAN": "1"}])
def test_sysman_reads_free_memory(play, env):
    play(free_memory_follows, True, env=env)


def test_the_fault_free_not_returned(play):
    play(free_memory_follows, False, fault="free-not-returned")


def test_another_process_imports_exported_memory(play):
    def scenario(r):
        import ctypes
        import subprocess
        import sys

        importer = """if True:
            import ctypes, sys
            sys.path[:0] = sys.argv[2:]
            from rig import Rig
            class Handle(ctypes.Structure):
                _fields_ = [("data", ctypes.c_char * 64)]
            r, pointer, at = Rig(), ctypes.c_void_p(), ctypes.c_void_p
            handle = Handle.from_buffer_copy(bytes.fromhex(sys.argv[1]))
            call = ctypes.CDLL("libze_loader.so.1").zeMemOpenIpcHandle
            assert call(at(r.context), at(r.device), handle, 0, ctypes.byref(pointer)) == 0
            assert r.fetch(pointer.value, 4) == b"ping"
            r.copy(r.immediate(synchronous=True), pointer.value, b"pong", 4)
        """
        memory, handle = r.alloc("device", 8 << 20, data=b"ping"), ctypes.create_string_buffer(64)
        call = ctypes.CDLL("libze_loader.so.1").zeMemGetIpcHandle
        assert call(ctypes.c_void_p(r.context), ctypes.c_void_p(memory), handle) == 0
        subprocess.run([sys.executable, "-c", importer, handle.raw.hex(), *sys.path], check=True)
        assert r.fetch(memory, 4) == b"pong"

    play(scenario)


def test_a_kernel_spans_two_physical_allocations_until_one_is_unmapped(play):
    def scenario(r):
        import ctypes
        import struct

        def call(name, *words):
            arguments = [ctypes.c_uint64(w) if isinstance(w, int) else w for w in words]
            assert getattr(ctypes.CDLL("libze_loader.so.1"), name)(*arguments) == 0, name

        page, base, physical = 2 << 20, ctypes.c_uint64(), ctypes.c_uint64()
        call("zeVirtualMemReserve", r.context, 0, 2 * page, ctypes.byref(base))
        for start in (base.value, base.value + page):
            desc = struct.pack("IQIQ", 0x20, 0, 0, page)
            call("zePhysicalMemCreate", r.context, r.device, desc, ctypes.byref(physical))
            call("zeVirtualMemMap", r.context, start, page, physical, 0, 1)
        kernel, commands, seam = r.kernel(r.module(r.spirv())), r.immediate(), base.value + page
        r.call("zeKernelSetIndirectAccess", kernel, 7)
        r.copy(commands, seam - 8, r.alloc(data=r.pack([1, 2, 3, 4])), 16)
        r.launch(commands, kernel, r.affine_arguments(seam - 8, 4, 10, 2), 4)
        r.finish(commands)
        assert r.fetch(seam - 8, 16) == r.pack([12, 22, 32, 42])

        call("zeVirtualMemUnmap", r.context, seam, page)
        r.launch(commands, kernel, r.affine_arguments(seam - 8, 4, 10, 2), 4)
        with r.refused("DEVICE_LOST"):
            r.finish(commands)

    play(scenario, says=["page fault: kernel affine read 0x"])
