"""Times four designs for lab 12."""

from pathlib import Path

from reducelab.base.formats import Json
from reducelab.model.catalog import find_lab
from reducelab.model.options import Progress
from reducelab.timing.benching import Entry, run_bench
from reducelab.toolchain.gpu import Gpu

_HERE = Path(__file__).parent
_N = 2**26


def measure_row_sums(gpu: Gpu, tell: Progress) -> Json:
    lab = find_lab("row-sums")
    designs = {
        "One thread a row": _HERE / "one_thread_a_row.cu",
        "A tree in shared memory": _HERE / "shared_tree.cu",
        "`cub::WarpReduce`, a warp a row": _HERE / "cub_warp_reduce.cu",
        "Eight threads a row, skewed reads, shuffles": lab.solution,
    }
    entries = [Entry(file.stem, title, lab, file) for title, file in designs.items()]
    return run_bench(gpu, entries, [_N], tell).to_json()
