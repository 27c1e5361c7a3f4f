"""Large and long programs: our limits are named as ours, and nothing is cut in silence."""

import os
import signal
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from reducelab.base import limits
from reducelab.base.memory import parse_size
from reducelab.judge import running
from reducelab.judge.outcomes import RunProgress
from reducelab.model.gpu_profile import load_profile
from reducelab.views.terminal.run_progress import ProgressPrinter

LARGE = Path(__file__).parent / "programs" / "large.cu"


def test_device_memory_is_backed_only_where_touched(simulate, monkeypatch):
    monkeypatch.setattr(running, "spare_memory", lambda: 256 * limits.MIB)
    result = simulate("large.cu", "sparse")
    assert (result.stdout, result.verdict) == ("7\n", 0)


def test_a_smaller_device_refuses_the_allocation(reducelab):
    assert reducelab("run", LARGE, "sparse", "--device-memory", "8G").stdout.startswith("no room")


def test_filling_the_machine_is_our_limit(simulate, monkeypatch):
    monkeypatch.setattr(running, "spare_memory", lambda: 64 * limits.MIB)
    result = simulate("large.cu", "fills")
    assert (result.verdict, result.findings) == (3, ())
    assert "simulator memory limit" in result.unjudged.message


@pytest.mark.parametrize(
    ("mode", "limit", "value"),
    [("kernel-spins", "STALL", 100_000), ("host-spins", "HOST_TIME", 1)],
)
def test_a_limit_is_named_with_its_line_and_earlier_findings_stay(
    simulate, monkeypatch, mode, limit, value
):
    lowered = replace(getattr(limits, limit), value=value)
    monkeypatch.setattr(limits, limit, lowered)
    result = simulate("large.cu", mode)
    assert (result.verdict, [each.kind for each in result.findings]) == (3, ["global-race"])
    assert f"{lowered.name} limit" in result.unjudged.message
    assert "spins" in LARGE.read_text().splitlines()[result.unjudged.sites[0].line - 1]


def test_a_loop_that_counts_its_reads_is_no_deadlock(simulate):
    counted, waiting = (simulate("large.cu", "polls", limit) for limit in ("50000", "0"))
    assert (counted.verdict, counted.findings) == (0, ())
    assert [finding.kind for finding in waiting.findings] == ["deadlock"]


def test_the_checks_do_not_change_a_prediction(simulate):
    on, off = (
        simulate("large.cu", "counts", checks=checks, gpu=load_profile()).launches
        for checks in (True, False)
    )
    assert on == off
    assert on[0].predicted.microseconds > 1000


def test_a_kernel_may_print_megabytes(simulate):
    result = simulate("large.cu", "lines", "3000")
    assert (len(result.stdout), result.truncated, result.verdict) == (3_000_000, False, 0)


def test_printing_past_the_output_limit_says_so(simulate):
    result = simulate("large.cu", "lines", "17000")
    assert (result.truncated, result.verdict) == (True, 3)
    assert "output limit" in result.unjudged.message


def test_printf_returns_how_many_values_it_took(simulate):
    assert simulate("large.cu", "string", "4095").stdout == "x" * 4095 + " 1%3"


def test_a_string_is_not_cut_in_silence(simulate):
    assert "printf string limit" in simulate("large.cu", "string", "4096").unjudged.message


def test_launches_past_the_table_are_counted(simulate):
    result = simulate("large.cu", "launches")
    assert (len(result.launches), result.launch_count, result.verdict) == (10_000, 10_003, 0)
    assert result.truncated
    assert "10,000 of 10,003 launches" in result.left_out[0]


def test_findings_past_the_list_are_mentioned(reducelab, tmp_path):
    stores = "".join(f"cell[{index}] = 1;\n" for index in range(1, 80))
    (tmp_path / "many.cu").write_text(
        f"__global__ void overrun(volatile int *cell) {{\n{stores}}}\n"
        "int main() { int *cell; cudaMalloc(&cell, 4); overrun<<<1, 1>>>(cell); }\n"
    )
    answer = reducelab("run", "many.cu", "--json").json
    assert answer["truncated"]
    assert "more findings" in answer["left_out"][0]


def test_with_the_checks_off_only_a_fault_is_reported(simulate, reducelab):
    done = reducelab("run", LARGE, "race", "--checks", "off")
    assert done.returncode == 0
    assert "The checks were off." in done.stdout
    faulted = simulate("large.cu", "null", checks=False)
    assert "out-of-bounds" in [finding.kind for finding in faulted.findings]


@pytest.mark.parametrize(("mode", "send"), [("kernel-spins", os.kill), ("host-spins", os.killpg)])
def test_ctrl_c_shows_what_was_found_so_far(reducelab_path, mode, send):
    with subprocess.Popen(
        [reducelab_path, "run", LARGE, mode],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stdout.readline() == "raced\n"
        send(process.pid, signal.SIGINT)
        shown = process.communicate(timeout=60)[0]
    assert process.returncode == 130
    assert "*cell = blockIdx.x" in shown
    assert "Interrupted. Found 1 error so far." in shown


def test_a_long_launch_is_watched(simulate):
    heard = []

    def listen(progress):
        heard.append(progress)
        if progress.instructions:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        simulate("large.cu", "kernel-spins", watcher=listen)
    assert (heard[-1].kernel, heard[-1].launch, heard[-1].share) == ("spin", 2, 0)


def test_progress_is_rare_and_has_an_estimate(capsys):
    printer = ProgressPrinter(checks=True)
    for seconds in (1, 6, 7):
        printer(RunProgress(seconds, "add", 3, 1000, share=0.25, launch_seconds=4))
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("[6 s] launch 3, add: 25% done, about 12 s left in it.")


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("4096", 4096),
        ("2k", 2048),
        ("1.5GiB", 3 << 29),
        ("8 GB", 8 << 30),
        ("-1", None),
        ("G", None),
    ],
)
def test_sizes(text, size):
    assert parse_size(text) == size
