"""Grades each solution's bandwidth many times, to see whether the measurement is fit for marks."""

from reducelab.bandwidth import Gpu, built_reference, measure_bandwidth
from reducelab.bandwidth.reference import built_file
from reducelab.bandwidth.timer import Progress
from reducelab.checking import CheckOptions
from reducelab.checking.scoring import bandwidth_part
from reducelab.findings import Json
from reducelab.lab import Lab, all_labs

GRADINGS = 20


def measure_stability(gpu: Gpu, tell: Progress) -> Json:
    labs = [lab for lab in all_labs() if lab.bandwidth != "none"]
    return {"gpu": gpu.name, "labs": [_grade_repeatedly(gpu, lab, tell) for lab in labs]}


def _grade_repeatedly(gpu: Gpu, lab: Lab, tell: Progress) -> Json:
    tell(f"grading lab {lab.number} {GRADINGS} times")
    with built_file(gpu, lab, lab.solution) as solution, built_reference(gpu, lab) as reference:
        gradings = [
            measure_bandwidth(gpu, lab, solution.path, reference.path, lambda _: None)
            for _ in range(GRADINGS)
        ]
    ratios = [grading.ratio for grading in gradings if grading.ratio]
    parts = [bandwidth_part(lab, ratio, CheckOptions(), "") for ratio in ratios]
    by_size: dict[int, list[float]] = {}
    for grading in gradings:
        for size in grading.to_json()["sizes"]:
            by_size.setdefault(size["n"], []).append(size["ratio"])
    return {
        "lab": lab.number,
        "reference": lab.bandwidth,
        "gradings": GRADINGS,
        "full_marks": sum(part.score == part.max_score for part in parts),
        "sizes": [{"n": n, "least": min(each), "most": max(each)} for n, each in by_size.items()],
    }
