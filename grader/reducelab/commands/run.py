"""reducelab run"""

import json
import re
import sys
from pathlib import Path

import click

from reducelab.base import paths
from reducelab.base.errors import UsageError
from reducelab.checking.programs import run_file
from reducelab.commands import _shared as shared
from reducelab.judge.outcomes import SCHEDULES, Schedule
from reducelab.judge.running import RunOptions
from reducelab.model.gpu_profile import ATTRIBUTES, GpuProfile, load_profile
from reducelab.model.options import DEFAULT_SEED
from reducelab.views.terminal.finding_report import Listing
from reducelab.views.terminal.run_report import print_run
from reducelab.views.terminal.style import progress_line

# nvcc hands a definition to a shell, which would act on these.
_DEFINITION = re.compile(r"[A-Za-z_]\w*(=[^`$\\\n]*)?")
_EXAMPLES = """\b
Examples:
  reducelab run sum.cu
  reducelab run sum.cu -I include -D BLOCK=128 -- --size 4096
  reducelab run sum.cu --schedule backward     see what a race does in another order
  reducelab run sum.cu --gpu h100              predict for a grid that is sized from the device
"""


@click.command(epilog=_EXAMPLES)
@click.argument("file", metavar="FILE.cu", type=shared.PATH)
@click.argument("arguments", metavar="[-- ARGS]", nargs=-1)
@click.option("-I", "includes", type=shared.PATH, multiple=True, metavar="DIR", help="Headers.")
@click.option("-D", "defines", multiple=True, metavar="NAME[=VALUE]", help="Define a macro.")
@click.option(
    "--seed", type=shared.SEED, default=DEFAULT_SEED, metavar="N", help="Draw another schedule."
)
@click.option(
    "--schedule",
    type=click.Choice(SCHEDULES),
    default="seeded",
    help="The order in which blocks and warps run.",
)
@click.option("--lines", is_flag=True, help="Count by source line too.")
@shared.gpu_option
@click.option(
    "--multiprocessors",
    type=click.IntRange(1, ATTRIBUTES["multiprocessors"][1]),
    metavar="N",
    help="How many the program is told of. The default is 4, or with --gpu that GPU's.",
)
@shared.json_option
def command(
    file: Path,
    arguments: tuple[str, ...],
    includes: tuple[Path, ...],
    defines: tuple[str, ...],
    seed: int,
    schedule: Schedule,
    lines: bool,
    gpu: GpuProfile | None,
    multiprocessors: int | None,
    as_json: bool,
) -> None:
    """Simulate any CUDA program, and report its races, other bugs and predicted times.

    ARGS go to the program. It can use your files, so run only programs that you trust.
    """
    for folder in includes:
        if not folder.is_dir():
            raise UsageError(f"There is no folder {folder} to include from.")
    for define in defines:
        if not _DEFINITION.fullmatch(define):
            raise UsageError(f"-D takes NAME or NAME=VALUE, with no $, ` or \\, not {define!r}.")
    count = multiprocessors or (gpu.multiprocessors if gpu else 0)
    gpu = gpu or load_profile()
    options = RunOptions(arguments, seed, schedule, count, lines, echo=not as_json, gpu=gpu)
    result = run_file(file, options, includes, defines, progress_line())
    if as_json:
        click.echo(json.dumps({**result.to_json(), "gpu": gpu.name}))
    else:
        print_run(result, Listing(file, [file.parent, *includes, paths.COMMON]), gpu, count)
    sys.exit(result.verdict)
