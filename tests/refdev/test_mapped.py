"""IPC memory and virtual memory: what the device refuses and protects, which no case can try."""


def test_an_ipc_mapping_is_the_exporters_memory_until_it_is_closed(play):
    def scenario(r):
        def get(pointer):
            handle = r.struct("ze_ipc_mem_handle_t")
            r.call("zeMemGetIpcHandle", r.context, pointer, handle)
            return handle

        def opened(handle):
            return r.call("zeMemOpenIpcHandle", r.context, r.device, handle, 0)

        memory = r.alloc("device", data=b"abcd")
        handle = get(memory)
        mapping = opened(handle)
        assert r.fetch(mapping, 5) == b"abcd" + r.FRESH
        assert not r.host_can_read(memory) and not r.host_can_read(mapping)
        r.call("zeMemPutIpcHandle", r.context, handle)
        for call, argument in [
            ("zeMemPutIpcHandle", handle),
            ("zeMemFree", mapping),
            ("zeMemCloseIpcHandle", memory),
        ]:
            with r.refused("INVALID_ARGUMENT"):
                r.call(call, r.context, argument)
        with r.refused("INVALID_ARGUMENT"):
            get(r.alloc("shared"))

        r.free(memory)
        assert r.alloc("device", data=b"wxyz") == memory
        get(memory)  # which has the first one's descriptor too
        with r.refused("INVALID_ARGUMENT"):
            opened(handle)
        assert r.fetch(mapping, 4) == b"abcd"

    says = ["put back", "an opened IPC handle", "of this process", "shared memory", "is gone"]
    play(scenario, says=says)


def test_each_page_of_a_range_has_its_own_map_and_access(play):
    def scenario(r):
        import ctypes
        from pathlib import Path

        none, read_write, read_only = range(3)
        page = r.call("zeVirtualMemQueryPageSize", r.context, r.device, 1)
        start = r.call("zeVirtualMemReserve", r.context, None, 4 * page)
        description = r.struct("ze_physical_mem_desc_t", size=2 * page)
        pages = r.call("zePhysicalMemCreate", r.context, r.device, description)

        def map_(at, count, offset):
            place = (start + at * page, count * page)
            r.call("zeVirtualMemMap", r.context, *place, pages, offset * page, read_write)

        def access(at):
            return r.call("zeVirtualMemGetAccessAttribute", r.context, start + at * page, 2 * page)

        def can_write(pointer):
            with Path("/dev/zero").open() as zeros:
                return ctypes.CDLL(None).read(zeros.fileno(), ctypes.c_void_p(pointer), 1) == 1

        map_(0, 2, 0)
        map_(2, 1, 1)
        r.copy(r.immediate(synchronous=True), start + page, b"abcd", 4)
        assert r.fetch(start + 2 * page, 4) == b"abcd"
        r.call("zeVirtualMemSetAccessAttribute", r.context, start + page, page, read_only)
        assert [access(at) for at in range(3)] == [(each, page) for each in (1, 2, 1)]
        assert [can_write(start + at * page) for at in range(4)] == [True, False, True, False]
        assert r.host_can_read(start + page)

        for at, count, offset in [(1, 1, 0), (3, 2, 0), (3, 1, 2)]:
            with r.refused("INVALID_ARGUMENT"):
                map_(at, count, offset)
        with r.refused("INVALID_ARGUMENT"):
            r.call("zeVirtualMemUnmap", r.context, start, page)
        with r.refused("INVALID_ARGUMENT"):
            r.call("zeVirtualMemUnmap", r.new_context(), start, 2 * page)
        with r.refused("IN_USE"):
            r.call("zePhysicalMemDestroy", r.context, pages)

        r.call("zeVirtualMemUnmap", r.context, start, 2 * page)
        assert access(0) == (none, 2 * page) and not r.host_can_read(start)
        r.call("zeVirtualMemFree", r.context, start, 4 * page)
        r.call("zePhysicalMemDestroy", r.context, pages)

    says = ["mapped already", "in no range", "runs past", "middle of a map", "in no range"]
    play(scenario, says=[*says, "still mapped"])
