"""The card's own strictness, shown with ioctls and commands that no healthy driver sends."""

import subprocess

import pytest

pytestmark = pytest.mark.emulated


def test_what_it_does_not_know_is_named(play):
    def scenario(n):
        from errno import EINVAL

        n.start()
        with n.refused(EINVAL):
            n.ioctl(0xC010647F, "Q", 0)
        with n.refused(EINVAL):
            n.ioctl(0xC0286440, "QI", 0, 99)
        with n.refused(EINVAL):
            n.bind(n.handle, n.BASE, n.SIZE, flags=1 << 20)

    says = ["ioctl 0xc010647f", "device query 99", "the VM_BIND flags 0x100000"]
    play(scenario, rig="Node", says=[f"error: the card doesn't know {text}" for text in says])


def test_an_unknown_command_bans_the_queue_and_leaves_no_poller_waiting(play):
    def scenario(n):
        import time
        from errno import EIO

        n.start()
        with n.refused(EIO):
            n.run(0x3F << 23, 0, *n.store(n.BASE + n.DATA, 5))
        assert n.banned()
        while n.word(n.DATA) != 5:
            time.sleep(0.01)

    play(scenario, rig="Node", says=["error: the card doesn't know the command 0x1f800000"])


@pytest.mark.parametrize("change", [{"operation": 1}, {"flags": 1}], ids=["unbound", "read-only"])
def test_a_store_faults_once_its_page_is_taken_away(play, change):
    def scenario(n, change):
        from errno import ECANCELED, EIO

        n.start()
        n.run(*n.store(n.BASE + n.DATA, 1))
        n.bind(n.handle, n.BASE + n.DATA, 0x1000, **change)
        n.run(*n.store(n.BASE + n.DATA + 0x1000, 2))  # the rest of the mapping stays
        assert not n.banned()
        with n.refused(EIO):
            n.run(*n.store(n.BASE + n.DATA, 3))
        assert (n.word(n.DATA), n.word(n.DATA + 0x1000), n.banned()) == (1, 2, 1)
        with n.refused(ECANCELED):
            n.run()

    play(scenario, change, rig="Node", says=["page fault: a command wrote to 0x101000"])


def test_arithmetic_decides_whether_a_command_runs(play):
    def scenario(n):
        n.start()
        load, subtract, store = 0x080 << 20, 0x101 << 20, 0x180 << 20
        for value, expected in [(4, 1), (5, 0), (6, 0)]:  # is it less than 5?
            n.run(
                *n.store(n.BASE + n.DATA, 0),
                *(0x22 << 23 | 3, 0x2600, value, 0x2608, 5),
                *(0x1A << 23 | 3, load | 0x20 << 10, load | 0x21 << 10 | 1, subtract),
                store | 7 << 10 | 0x33,
                *(0x2A << 23 | 1, 0x2638, 0x23BC),
                1 << 23 | 1,
                *n.store(n.BASE + n.DATA, 1),
                1 << 23,
            )
            assert n.word(n.DATA) == expected

    play(scenario, rig="Node")


def test_commands_are_fetched_ahead_unless_the_prefetcher_is_stopped(play):
    def scenario(n):
        n.start()
        for check, expected in [(5 << 23, 1), (5 << 23 | 0x101, 2)]:
            # The first store changes the value in the second.
            n.run(check, *n.store(n.BASE + 8 * 4, 2), *n.store(n.BASE + n.DATA, 1))
            assert n.word(n.DATA) == expected

    play(scenario, rig="Node")


def test_fresh_memory_is_poisoned_at_both_ends_and_vram_runs_out(play):
    def scenario(n):
        from errno import ENOMEM

        n.open()
        small, large = (n.view(n.create(size), size) for size in (1 << 16, 8 << 30))
        assert set(small[:] + large[: 1 << 18] + large[-(1 << 18) :]) == {0xCD}
        with n.refused(ENOMEM):
            n.create(8 << 30)

    play(scenario, rig="Node")


def test_one_allocation_fails_on_request(play):
    def scenario(n):
        from errno import ENOMEM

        n.open()
        n.create(1 << 16)
        with n.refused(ENOMEM):
            n.create(1 << 16)
        n.create(1 << 16)

    env = {"ZELIT_FAIL_ALLOCATION": "2"}
    play(scenario, rig="Node", env=env, says=["zelit-allocation: 2 of 65536 bytes fails"])


def test_bad_settings_are_named(play):
    def no_node(n):
        with n.refused(2):
            n.open()

    def no_object(n):
        n.open()
        with n.refused(22):
            n.create(1 << 16)

    play(no_node, rig="Node", env={"ZELIT_CARD_PRESET": "b850"}, says=["the preset 'b850'"])
    play(no_node, rig="Node", env={"ZELIT_CARD_CACHE": ""}, says=["ZELIT_CARD_CACHE must name"])
    play(no_object, rig="Node", env={"ZELIT_FAIL_ALLOCATION": "-1"}, says=["whole number"])


def test_it_is_inert_until_a_node_is_opened_so_a_child_may_choose(play):
    def scenario(n):
        import os
        from pathlib import Path

        assert len([*Path("/proc/self/task").iterdir()]) == 1
        assert Path("/dev/dri/renderD129").exists()
        os.environ["ZELIT_CARD_PRESET"] = "lunar-lake"
        assert [path.name for path in Path("/dev/dri").glob("render*")] == ["renderD128"]
        n.open()
        with n.refused(22):
            n.create(1 << 16)  # in VRAM, of which that model has none

    play(scenario, rig="Node")


def test_ordinary_programs_see_the_cards_and_no_other_device(environment):
    script = "cat /sys/bus/pci/devices/*/device; realpath /sys/class/drm/renderD129/device/driver"
    variables = environment(device="emulated:b70").variables
    done = subprocess.run(["sh", "-c", script], env=variables, capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (
        ["0xe223", "0xe223", "/sys/bus/pci/drivers/xe"],
        "",
    )
