"""Fills the marked regions of docs/performance.md and README.md from the saved measurements."""

import json
from pathlib import Path

from generated_text import markdown_table, with_regions
from gpu.targets import targets_of, targets_table
from reducelab.base import paths
from reducelab.base.formats import Json
from reducelab.model.problem import size_name
from reducelab.timing.bench_rows import CUB, HARRIS_STEPS, Bench
from reducelab.views.bench_tables import Table, against_cub_table, harris_table

MEASURED = paths.DOCS / "performance"
_PICTURE = MEASURED / "bandwidth.png"
_PICTURE_TEXT = "Bandwidth against size for every lab, with CUB and the pin limit"
_HEADLINE_LABS = (*HARRIS_STEPS, "15")


def load(name: str) -> Json:
    return dict(json.loads((MEASURED / f"{name}.json").read_text(encoding="utf-8")))


def pages() -> list[Path]:
    return [paths.DOCS / "performance.md", *paths.ROOT.glob("README.md")]


def filled(page: Path) -> str:
    return with_regions(page.read_text(encoding="utf-8"), _regions())


def _regions() -> dict[str, str]:
    bench = Bench.from_json(load("bench"))
    return {
        "headline": _headline(bench),
        "hardware": _hardware(bench),
        "steps": f"At n = {size_name(bench.table_n)}:\n\n" + markdown_table(_steps(bench)),
        "against-cub": markdown_table(against_cub_table(bench)),
        "times": markdown_table(_times(bench)),
        "targets": markdown_table(targets_table(targets_of(bench))),
        "row-sums": _row_sums(Bench.from_json(load("row-sums"))),
        "bugs": _bugs(load("bugs")),
        "stability": _stability(load("stability")),
    }


def _hardware(bench: Bench) -> str:
    return (
        f"Measured on an {bench.gpu} ({bench.pin_gbps:,} GB/s at the pins), with nvcc {bench.nvcc} "
        f"and a CUDA {bench.driver} driver."
    )


def _steps(bench: Bench, labs: tuple[str, ...] = HARRIS_STEPS) -> Table:
    rows = [row for row in bench.rows if row.name in (*labs, CUB) and row.type == "int"]
    return harris_table(Bench(bench.gpu, bench.pin_gbps, bench.driver, bench.nvcc, rows))


def _headline(bench: Bench) -> str:
    without_spread = [row[:-1] for row in _steps(bench, _HEADLINE_LABS)]
    lab_15 = against_cub_table(bench, ["15"])[1]
    speeds = sorted(lab_15[1:-1], key=lambda cell: float(cell.rstrip("×")))
    return (
        f"The solutions, summing {size_name(bench.table_n)} ints on an {bench.gpu} "
        f"(`reducelab bench --solutions`):\n\n{markdown_table(without_spread)}\n\n"
        f"From {size_name(bench.sizes[0])} to {size_name(bench.sizes[-1])} elements, lab 15 runs "
        f"at {speeds[0]} to {speeds[-1]} CUB's speed, with a geometric mean of {lab_15[-1]}.\n\n"
        f"![{_PICTURE_TEXT}]({_PICTURE.relative_to(paths.ROOT)})"
    )


def _times(bench: Bench) -> Table:
    rows = [
        [series[0].label, *(f"{row.microseconds:,.1f}" for row in series)]
        for series in bench.series()
        if series[0].name in ("15", "16") or (series[0].name == CUB and _is_4_bytes(series[0].type))
    ]
    return [["Microseconds", *map(size_name, bench.sizes)], *rows]


def _is_4_bytes(element_type: str) -> bool:
    return element_type in ("int", "float")


def _row_sums(bench: Bench) -> str:
    fastest = min(row.microseconds for row in bench.rows)
    rows = [
        [
            row.title,
            f"{row.microseconds:.1f}",
            f"{row.gbps:,.0f}",
            f"{row.microseconds / fastest:.2f}×",
        ]
        for row in bench.rows
    ]
    table = [["Design", "Time (µs)", "GB/s", "Time over the best"], *rows]
    return f"At n = {size_name(bench.table_n)}, on an {bench.gpu}:\n\n{markdown_table(table)}"


def _bugs(bugs: Json) -> str:
    heading = [
        "Program",
        "n",
        f"Wrong in {bugs['calls']:,} calls",
        "compute-sanitizer",
        "reducelab",
    ]
    rows = [
        [
            bug["title"],
            f"{bug['n']:,}",
            "the GPU faults" if bug["wrong"] is None else f"{bug['wrong']:,}",
            "; ".join(f"{tool}: {said}" for tool, said in bug["sanitizer"].items()) or "nothing",
            ", ".join(f"`{kind}`" for kind in bug["reducelab"]) or "nothing",
        ]
        for bug in bugs["bugs"]
    ]
    return f"On an {bugs['gpu']}:\n\n{markdown_table([heading, *rows], len(heading))}"


def _stability(stability: Json) -> str:
    labs = stability["labs"]
    rows = [
        [
            lab["lab"],
            "CUB" if lab["reference"] == CUB else "itself",
            f"{lab['full_marks']} of {lab['gradings']}",
            *(f"{size['least']:.3f} to {size['most']:.3f}" for size in lab["sizes"]),
        ]
        for lab in labs
    ]
    sizes = [f"Ratio at {size_name(size['n'])}" for size in labs[0]["sizes"]]
    table = [["Solution", "Against", "Full marks", *sizes], *rows]
    return f"On an {stability['gpu']}:\n\n{markdown_table(table, 2)}"


def main() -> None:
    from reducelab.views.pictures.bench_plot import save_plot

    save_plot(Bench.from_json(load("bench")), _PICTURE)
    for page in pages():
        page.write_text(filled(page), encoding="utf-8")


if __name__ == "__main__":
    main()
