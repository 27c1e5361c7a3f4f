"""Missed barriers, read-only loads and __activemask(): each mistake beside its right twins."""

from pathlib import Path

import pytest

PROGRAM = Path(__file__).parent / "programs" / "lesson_rules.cu"
SCHEDULES = ("seeded", "forward", "backward", "interleaved", "split-warps")
SEEDS = range(1, 11)
MISSED_BARRIER = {("barrier-divergence", "warning", "missed-by-exit")}
MISSED_SYNCWARP = {("bad-warp-mask", "warning", "missed-by-exit")}
STALE_LOAD = {("global-race", "error", "read-only-load")}


def run(reducelab, name, schedule, seed=1):
    return reducelab("run", PROGRAM, "--json", "--schedule", schedule, "--seed", seed, "--", name)


def found(done):
    findings = done.json["findings"]
    return {(each["kind"], each["severity"], each.get("pattern")) for each in findings}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("first-thread-leaves", MISSED_BARRIER),
        ("last-warp-leaves", MISSED_BARRIER),
        ("nobody-leaves", set()),
        ("whole-block-leaves", set()),
        ("group-leaves", MISSED_BARRIER),
        ("group-stays", set()),
        ("lanes-leave", MISSED_SYNCWARP),
        ("mask-fits", set()),
        ("other-warps-leave", set()),
        ("short-warp", set()),
        ("tile-leaves", MISSED_SYNCWARP),
        ("tile-stays", set()),
    ],
)
def test_a_barrier_missed_by_exit_is_a_warning_under_every_schedule(reducelab, name, expected):
    for schedule in SCHEDULES if expected else ("seeded", "split-warps"):
        done = run(reducelab, name, schedule)
        assert found(done) == expected, schedule
        assert done.returncode == 0


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("sums-by-ldg", STALE_LOAD),
        ("sums-in-a-call", STALE_LOAD),
        ("sums-by-plain-load", set()),
        ("restrict-aliased", STALE_LOAD),
        ("restrict-apart", set()),
        ("same-byte", STALE_LOAD),
        ("next-byte", set()),
        ("element-used", STALE_LOAD),
        ("element-unused", set()),
        ("in-place-twice", set()),
    ],
)
def test_a_read_only_load_may_not_use_what_its_launch_wrote(reducelab, name, expected):
    assert found(run(reducelab, name, "seeded")) == expected


@pytest.mark.parametrize("schedule", ["forward", "backward"])
def test_an_unordered_store_is_a_race_before_or_after_a_read_only_load(reducelab, schedule):
    findings = found(run(reducelab, "another-block-writes", schedule))
    assert {finding[:2] for finding in findings} == {("global-race", "error")}


@pytest.mark.parametrize(
    ("name", "kind"), [("activemask-tail", "shared-race"), ("activemask-shuffles", "bad-warp-mask")]
)
def test_split_warps_shows_up_a_mask_from_activemask(reducelab, name, kind):
    for seed in SEEDS:
        findings = found(run(reducelab, name, "split-warps", seed))
        assert (kind, "error") in {finding[:2] for finding in findings}, seed


@pytest.mark.parametrize(
    "name",
    [
        "full-mask-tail",
        "full-mask-shuffles",
        "coalesced-reduce",
        "labeled-reduce",
        "aggregated-slots",
        "matched-keys",
    ],
)
def test_code_that_suits_any_grouping_of_lanes_stays_right(reducelab, name):
    for seed in SEEDS[:4]:
        done = run(reducelab, name, "split-warps", seed)
        assert (found(done), done.json["stdout"]) == (set(), "the sum"), seed
