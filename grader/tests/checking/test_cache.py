from dataclasses import replace

import pytest

from reducelab import cache
from reducelab.checking import CheckOptions, check
from reducelab.lab import CaseGroup, find_lab

LAB = replace(find_lab("03"), groups=(CaseGroup("power-of-two", (16384,)),))
SIMULATED = CheckOptions(device="sim")


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("REDUCELAB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def is_judged_afresh(lab=LAB, file=LAB.solution, options=SIMULATED):
    steps = []
    check(lab, file, options, steps.append)
    return bool(steps)


def test_a_result_is_reused_until_something_that_it_depends_on_changes(own_cache, monkeypatch):
    assert is_judged_afresh()
    assert not is_judged_afresh()
    assert is_judged_afresh(options=replace(SIMULATED, seed=2))
    assert is_judged_afresh(lab=replace(LAB, technique=()))
    assert is_judged_afresh(file=LAB.starter)
    stamps = cache.stamps
    monkeypatch.setattr(cache, "stamps", lambda files: [*stamps(files), "a new grader"])
    assert is_judged_afresh()


def test_a_damaged_entry_is_a_miss(own_cache):
    key = cache.make_key("a")
    cache.store(key, b"content")
    assert cache.load(key) == b"content"
    (entry,) = own_cache.glob("*/*")
    entry.write_bytes(entry.read_bytes()[:-1])
    assert cache.load(key) is None


def test_a_cache_that_cannot_be_written_is_done_without(own_cache):
    own_cache.write_text("a file is in the way")
    assert check(LAB, LAB.solution, SIMULATED).passed


def test_the_cache_stops_growing(own_cache, monkeypatch):
    monkeypatch.setattr(cache, "_SHELF_BYTES", 1000)
    for number in range(20):
        cache.store(f"a{number}", bytes(200))
    assert len(list(own_cache.glob("*/*"))) == 4
