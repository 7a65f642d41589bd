import pytest

KINDS = ["host", "shared", "device"]


@pytest.mark.parametrize("size", [100, 3 * 2**20 + 5])
@pytest.mark.parametrize("kind", KINDS)
def test_fresh_and_freed_memory_are_poisoned_and_addresses_are_reused(play, kind, size):
    def scenario(r, kind, size):
        memory = r.alloc(kind, size)
        assert r.fetch(memory, size) == r.FRESH * size
        r.fill(r.immediate(synchronous=True), memory, b"x", size)
        r.free(memory)
        assert r.fetch(memory, size) == r.FREED * size
        assert r.alloc(kind, size) == memory
        assert r.fetch(memory, size) == r.FRESH * size

    play(scenario, kind, size, says=["after it was freed"])


def test_queries(play):
    def scenario(r):
        def query(context, pointer):
            properties = r.struct("ze_memory_allocation_properties_t")
            device = r.call("zeMemGetAllocProperties", context, pointer, properties)
            return properties.type, device

        unknown = (r.constant("ZE_MEMORY_TYPE_UNKNOWN"), None)
        for kind in ("host", "shared", "device"):
            memory = r.alloc(kind, 100, alignment=2**21, device=r.devices[1])
            assert memory % 2**21 == 0
            device = None if kind == "host" else r.devices[1]
            expected = (r.constant(f"ZE_MEMORY_TYPE_{kind.upper()}"), device)
            assert query(r.context, memory + 99) == expected
            assert query(r.context, memory + 100) == query(r.new_context(), memory) == unknown
            assert r.call("zeMemGetAddressRange", r.context, memory + 7) == (memory, 100)
            r.free(memory)
            assert query(r.context, memory) == unknown
            with r.refused("ADDRESS_NOT_FOUND"):
                r.call("zeMemGetAddressRange", r.context, memory)

    play(scenario)


def test_limits(play):
    def scenario(r):
        for size in (0, 2**32 + 1):
            with r.refused("UNSUPPORTED_SIZE"):
                r.alloc(size=size)
        with r.refused("UNSUPPORTED_ALIGNMENT"):
            r.alloc(alignment=24)
        first, _ = r.alloc("device", 2**32), r.alloc("device", 2**32)
        with r.refused("OUT_OF_DEVICE_MEMORY"):
            r.alloc("device", 1)
        assert r.alloc("device", 1, device=r.devices[1])
        r.free(first)
        assert r.alloc("device", 1)

    play(scenario)


def test_a_bad_free_is_refused_and_frees_nothing(play):
    def scenario(r):
        memory = r.alloc(data=b"kept")
        for context, pointer in [
            (r.new_context(), memory),
            (r.context, memory + 1),
            (r.context, 8),
        ]:
            with r.refused("INVALID_ARGUMENT"):
                r.call("zeMemFree", context, pointer)
        assert r.read(memory, 4) == b"kept"
        r.free(memory)
        with r.refused("INVALID_ARGUMENT"):
            r.free(memory)

    play(scenario, says=["another context", "start", "in no allocation", "already freed"])


def test_a_context_takes_its_own_memory_with_it(play):
    def scenario(r):
        doomed, lost = r.context, r.alloc(data=b"lost")
        r.context = r.new_context()
        kept = r.alloc()
        r.copy(r.immediate(synchronous=True), kept, lost, 4)  # across contexts, and not refused
        r.call("zeContextDestroy", doomed)
        assert (r.read(lost, 4), r.read(kept, 4)) == (r.FREED * 4, b"lost")

    play(scenario)


@pytest.mark.parametrize("preset", ["discrete", "integrated"])
def test_a_discrete_devices_memory_is_hidden_from_the_host(play, preset):
    def scenario(r, visible):
        memory, commands, gate = r.alloc("device"), r.immediate(), r.event()
        assert r.host_can_read(memory) == visible
        r.fill(commands, memory, b"x", 16, waits=[gate])
        r.assert_pending(commands)
        assert r.host_can_read(memory) == visible
        r.signal(gate)
        r.finish(commands)
        assert r.run_affine("device") == [12, 22, 32, 42]
        assert r.host_can_read(memory) == visible
        assert r.fetch(memory, 16) == b"x" * 16
        assert r.host_can_read(r.alloc("shared"))

    play(scenario, preset == "integrated", device=f"reference:{preset}")


def test_a_plain_free_does_not_wait_and_pending_work_gets_no_right_data(play):
    def scenario(r):
        memory, before, after = r.alloc(data=b"old!"), r.alloc(), r.alloc()
        commands, gate = r.immediate(), r.event()
        r.copy(commands, before, memory, 4, waits=[gate])
        r.fill(commands, memory, b"new!", 4)
        r.copy(commands, after, memory, 4)
        r.free(memory)
        bystander = r.alloc(data=b"mine")
        r.signal(gate)
        r.finish(commands)
        assert r.read(before, 4) == r.read(after, 4) == r.FREED * 4
        assert r.read(bystander, 4) == b"mine"

    play(scenario, says=["after it was freed"] * 3)


def test_a_deferred_free_returns_at_once_and_lets_pending_work_finish(play):
    def scenario(r):
        memory, copy, commands, gate = r.alloc(data=b"data"), r.alloc(), r.immediate(), r.event()
        r.copy(commands, copy, memory, 4, waits=[gate])
        r.free(memory, "DEFER")
        with r.refused("INVALID_ARGUMENT"):
            r.free(memory)
        r.signal(gate)
        r.finish(commands)
        assert (r.read(copy, 4), r.read(memory, 4)) == (b"data", r.FREED * 4)

    play(scenario, says=["already freed"])


def test_a_blocking_free_waits_for_its_own_work_alone(play):
    def scenario(r):
        from threading import Thread

        memory, copy, commands, gate = r.alloc(data=b"data"), r.alloc(), r.immediate(), r.event()
        r.copy(commands, copy, memory, 4, waits=[gate])
        r.free(r.alloc(), "BLOCKING")
        freeing = Thread(target=r.free, args=(memory, "BLOCKING"))
        freeing.start()
        freeing.join(0.05)
        assert freeing.is_alive()
        r.signal(gate)  # which also shows that the blocked call let go of the GIL
        freeing.join()
        assert (r.read(copy, 4), r.read(memory, 4)) == (b"data", r.FREED * 4)

    play(scenario)


def test_fill_repeats_its_pattern_and_stops(play):
    def scenario(r):
        memory, commands = r.alloc("device", 64), r.immediate(synchronous=True)
        r.fill(commands, memory + 2, b"abcd", 28)
        assert r.fetch(memory, 32) == r.FRESH * 2 + b"abcd" * 7 + r.FRESH * 2
        with r.refused("INVALID_SIZE"):
            r.fill(commands, memory, b"a", 4097)

    play(scenario, says=["run past"])


def test_a_copy_between_devices(play):
    def scenario(r):
        source, target = r.alloc("device", data=b"peer"), r.alloc("device", device=r.devices[1])
        assert r.call("zeDeviceCanAccessPeer", *r.devices)
        r.copy(r.immediate(r.devices[1], synchronous=True, ordinal=1), target, source, 4)
        assert r.fetch(target, 4) == b"peer"

    play(scenario)


@pytest.mark.parametrize("depth", [0, 2])
def test_region_copy(play, depth):
    def scenario(r, depth):
        import numpy

        def region(x, y, z):
            shape = {"width": 3, "height": 2, "depth": depth}
            return r.struct("ze_copy_region_t", originX=x, originY=y, originZ=z, **shape)

        source = numpy.arange(3 * 4 * 5, dtype="u1").reshape(3, 4, 5)
        expected = numpy.zeros((2, 3, 7), "u1")
        z, slices = (1, depth) if depth else (0, 1)
        expected[:slices, 1:3, 4:7] = source[z : z + slices, 2:4, 1:4]
        target = r.alloc("device", 42, data=bytes(42))
        sides = (target, region(4, 1, 0), 7, 21, source.ctypes.data, region(1, 2, z), 5, 20)
        r.append("MemoryCopyRegion", r.immediate(synchronous=True), *sides)
        assert r.fetch(target, 42) == expected.tobytes()

    play(scenario, depth)


def test_the_page_after_an_allocation_faults_even_where_a_larger_one_lay(play):
    def scenario(r):
        r.free(larger := r.alloc(size=4 * 4096))
        memory = r.alloc(size=3 * 4096)
        assert memory == larger
        assert r.host_can_read(memory + 3 * 4096 - 1)
        assert not r.host_can_read(memory + 3 * 4096)

    play(scenario)
