from zelit.trace import records
from zelit.trace.records import render, wildcard


def test_a_field_that_is_none_leaves_its_word_out():
    assert render(records.Create("home", "context", by="app")) == "create home context by=app"
    assert render(records.Free("memory")) == "free memory"


def test_any_field_takes_a_wildcard():
    launch = records.Launch("kernel#" + wildcard("[0-9]+"), "group", "device1")
    assert render(launch) == "launch kernel#{{[0-9]+}} in=group on=device1"


def test_records_of_two_types_differ_though_their_fields_agree():
    assert records.Release("buffer") != records.Released("buffer")
    assert records.Free("memory") != records.Destroy("memory")


def test_records_of_one_type_are_compared_by_their_fields():
    frees = {records.Free("memory"), records.Free("memory"), records.Free("memory", "home")}
    assert len(frees) == 2 and records.Free("memory", context="home") in frees
