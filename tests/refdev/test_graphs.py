"""Graph capture and imported host memory, where the cases don't reach: what the device refuses."""


def test_a_capturing_list_cannot_be_waited_for_and_its_graph_not_instantiated(play):
    def scenario(r):
        commands, graph = r.immediate(), r.call("zeGraphCreateExt", r.context, None)
        with r.refused("NOT_CAPTURING"):
            r.call("zeCommandListEndGraphCaptureExt", commands, None)
        r.call("zeCommandListBeginCaptureIntoGraphExt", commands, graph, None)
        assert r.call("zeCommandListGetGraphExt", commands) == graph
        with r.refused("QUERY_TRUE"):
            r.call("zeGraphIsEmptyExt", graph)
        r.append("Barrier", commands)
        with r.refused("QUERY_FALSE"):
            r.call("zeGraphIsEmptyExt", graph)
        with r.refused("CAPTURE_UNSUPPORTED"):
            r.finish(commands)
        with r.refused("INVALID_GRAPH"):
            r.call("zeGraphInstantiateExt", graph, None)
        assert r.call("zeCommandListEndGraphCaptureExt", commands, None) == graph
        r.finish(commands)

    play(scenario, says=["is capturing", "no capture"], device="reference:battlemage")


def test_imports_may_touch_and_not_overlap(play):
    def scenario(r):
        def call(name, *arguments):
            r.ze.bind_extension(r.driver, f"zexDriver{name}")
            return r.call(f"zexDriver{name}", r.driver, *arguments)

        call("ImportExternalPointer", 0x1000, 0x100)
        call("ImportExternalPointer", 0x1100, 0x100)
        assert call("GetHostPointerBaseAddress", 0x10FF) == 0x1000
        assert call("GetHostPointerBaseAddress", 0x1100) == 0x1100
        with r.refused("OVERLAPPING_REGIONS"):
            call("ImportExternalPointer", 0x11FF, 2)
        call("ReleaseImportedPointer", 0x1000)
        with r.refused("INVALID_ARGUMENT"):
            call("ReleaseImportedPointer", 0x1000)

    play(scenario, says=["imported in part", "is not imported"])
