"""reducelab calibrate"""

import statistics
from pathlib import Path

import click

from reducelab.base.errors import UsageError
from reducelab.commands import _shared as shared
from reducelab.model.gpu_profile import GpuProfile
from reducelab.timing import calibration
from reducelab.toolchain.gpu import require_gpu
from reducelab.views.terminal.style import aligned, progress_line, show, styled, wrapped

_TRUSTED_ERROR = 0.1
_EXAMPLES = """\b
Examples:
  reducelab calibrate --out ours.toml          on a machine with the GPU
  reducelab predict 07 --gpu ours.toml         then on any machine
"""


@click.command(epilog=_EXAMPLES)
@click.option("--out", type=shared.PATH, required=True, metavar="F.toml", help="The file to write.")
def command(out: Path) -> None:
    """Measure this GPU, for predictions."""
    if out.is_dir():
        raise UsageError(f"{out} is a folder, not a file.")
    if not out.parent.is_dir():
        raise UsageError(f"There is no folder {out.parent} for the profile.")
    gpu = require_gpu("reducelab predict, which has profiles of its own")
    guess = calibration.first_guess(gpu)
    with progress_line() as progress:
        progress("compiling the microbenchmarks")
        with calibration.built_microbenchmarks(guess) as program:
            measured = calibration.measure(gpu, program, progress)
            profile = calibration.fit(program, guess, measured, progress)
            trials = calibration.try_out(program, profile, measured)
    out.write_text(profile.to_toml(), encoding="utf-8")
    show(_report(profile, trials, out))


def _report(profile: GpuProfile, trials: list[calibration.TrialTime], out: Path) -> list[str]:
    table = [["Kernels that it was not fitted to", "measured µs", "predicted µs", "error"]]
    for each in trials:
        times = f"{each.measured:,.1f}", f"{each.predicted:,.1f}", f"{each.error:+.1%}"
        table.append([each.name.replace("_", " "), *times])
    heading, *rows = aligned(table)
    errors = [abs(each.error) for each in trials]
    mean = statistics.mean(errors)
    lines = [styled(f"Wrote {out}, the profile of this {profile.name}.", "strong"), ""]
    lines += [styled(heading, "faint"), *map(styled, rows), ""]
    lines.append(styled(f"The mean error is {mean:.1%}, and the worst is {max(errors):.1%}."))
    if mean > _TRUSTED_ERROR:
        doubt = "The model does not suit this GPU well, so do not give marks by its predictions."
        lines += wrapped(doubt, "", "doubtful")
    return [*lines, styled(f"  next: reducelab predict --gpu {out}")]
