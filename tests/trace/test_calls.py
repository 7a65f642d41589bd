"""The ledger's table of calls, held against the ABI description."""

from zelit.trace import calls
from zelit.trace.ledger import Ledger
from zelit.ze.abi import ABI

API = {slot.function for slots in ABI.tables.values() for slot in slots} | set(ABI.functions)

# A reservation has no handle, and metrics come in arrays, of which a log shows only the address.
BLIND_SPOTS = {
    "zeDeviceReserveCacheExt",
    *("zetMetricCreateFromProgrammableExp", "zetMetricCreateFromProgrammableExp2"),
    *("zetDeviceCreateMetricGroupsFromMetricsExp", "zetMetricDestroyExp"),
    *("zetMetricGroupCreateExp", "zetMetricGroupCloseExp", "zetMetricGroupDestroyExp"),
    *("zetMetricGroupAddMetricExp", "zetMetricGroupRemoveMetricExp"),
}
# What the driver gives out by name, and the loader's tables lack.
DRIVERS_OWN = {
    *("zexDriverImportExternalPointer", "zexDriverReleaseImportedPointer"),
    *("zexMemGetIpcHandles", "zexMemOpenIpcHandles"),
    *("zexCounterBasedEventCreate", "zexCounterBasedEventCreate2"),
    *("zexCounterBasedEventOpenIpcHandle", "zexCounterBasedEventCloseIpcHandle"),
    *("zeGraphCreateExp", "zeGraphDestroyExp", "zeCommandListEndGraphCaptureExp"),
    *("zeCommandListInstantiateGraphExp", "zeExecutableGraphDestroyExp"),
}


def test_every_call_is_modelled_or_inert_or_a_known_blind_spot():
    assert len(API) > 400
    assert {c for c in API if c not in calls.MODELLED and not calls.is_inert(c)} == BLIND_SPOTS


def test_every_modelled_call_exists():
    of_level_zero = {call for call in calls.MODELLED if call.startswith("ze")}
    assert of_level_zero - API - DRIVERS_OWN == set()


def test_the_tables_name_arguments_that_the_calls_have():
    for call, function in ABI.functions.items():
        named = [calls.BUILD_LOGS.get(call)]
        for table in (calls.CREATIONS, calls.DESTRUCTIONS, calls.EXPORTS, calls.USES):
            named += table.get(call, ())[1:2]
        if call in calls.CREATIONS and (parent := calls.CREATIONS[call].parent):
            named.append(parent[1])
        assert set(filter(None, named)) <= {each.name for each in function.parameters}, call


def test_a_call_that_gives_out_a_new_handle_is_modelled():
    for call, function in ABI.functions.items():
        outputs = [each.type.rstrip("*") for each in function.parameters if each.role == "out"]
        if set(outputs) & set(ABI.handles) and "Get" not in call:
            assert call in calls.MODELLED


def test_each_kind_that_is_created_can_be_destroyed():
    created = {made.kind for made in calls.CREATIONS.values()} | {calls.BUILD_LOG}
    assert created == {kind for kind, _ in calls.DESTRUCTIONS.values()}


def test_an_unknown_call_is_named_and_never_clean(log, explained):
    trace = log().start().call("zeMemBorrowExt").call("zeMemBorrowExt").teardown()
    answer = explained(trace)
    assert (answer["verdict"], answer["findings"]) == ("inconclusive", [])
    assert "zeMemBorrowExt" in str(answer["blind_spots"])
    ledger = Ledger.of(str(trace.mark("end")).encode())
    assert [each[:2] for each in ledger.findings] == [("unmodelled-call", "zeMemBorrowExt")]
    assert ledger.is_whole and not ledger.is_sound


def test_an_unknown_query_or_a_call_that_failed_hides_nothing(log, explained):
    trace = log().start().call("zeDeviceGetColourExt").teardown()
    assert explained(trace)["verdict"] == "clean"
    failed = log().start().mark("try zeMemBorrowExt").call("zeMemBorrowExt", "ERROR_UNKNOWN")
    assert Ledger.of(str(failed.teardown().mark("end")).encode()).is_sound


def test_a_creating_call_that_the_program_looks_up_is_named(log, explained):
    def answer(name, library):
        trace = log().start().call(calls.LOOK_UP, name=f'"{name}"').teardown()
        return explained(trace.mark(f"loaded {library}").mark("exit status 0 0.0"))

    raw = answer("zexDriverImportExternalPointer", "libze_loader.so.1")
    assert raw["verdict"] == "inconclusive"
    assert "zexDriverImportExternalPointer" in str(raw["blind_spots"])
    assert answer("zeIntelGetDriverVersionString", "libze_loader.so.1")["verdict"] == "clean"
    assert answer("zexDriverImportExternalPointer", "libsycl.so.9")["verdict"] == "clean"
