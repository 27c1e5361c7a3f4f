"""The two stages of a check: the simulator, whose results are cached, and then the GPU.

The modules that do the work are imported late, since a cached result needs none of them.
"""

import json
from dataclasses import replace
from pathlib import Path

from reducelab import cache, paths
from reducelab.checking.options import CheckOptions, Device, Progress, no_progress
from reducelab.checking.result import CheckResult
from reducelab.errors import UsageError
from reducelab.lab import Lab
from reducelab.toolchain.discovery import find_toolchain
from reducelab.toolchain.source import Source

_DEFAULTS = CheckOptions()


def check(
    lab: Lab, file: Path, options: CheckOptions = _DEFAULTS, progress: Progress = no_progress
) -> CheckResult:
    source = Source.read(file)
    if options.device == "gpu":
        from reducelab.bandwidth import require_gpu

        require_gpu(f"reducelab check {lab.number} --device sim")
    if options.require_confinement:
        from reducelab.confinement import require_isolation

        require_isolation([lab.solution_folder])
    result = replace(_simulated(lab, source, options, progress), file=str(file))
    return _with_gpu(lab, source, result, options, progress)


def add_gpu(
    lab: Lab,
    file: Path,
    simulated: CheckResult,
    options: CheckOptions = _DEFAULTS,
    progress: Progress = no_progress,
) -> CheckResult:
    """Adds the GPU's cases and bandwidth, where there is a GPU, to a result from device="sim"."""
    source = Source.read(file)
    if source.sha256 != simulated.provenance.file_sha256:
        raise UsageError(f"{file} has changed since it was simulated.")
    device: Device = "gpu" if options.device == "gpu" else "auto"
    return _with_gpu(lab, source, simulated, replace(options, device=device), progress)


def _simulated(lab: Lab, source: Source, options: CheckOptions, progress: Progress) -> CheckResult:
    key = _result_key(lab, source, options) if options.cache else None
    if key and (stored := cache.load(key)):
        return CheckResult.from_json(json.loads(stored))
    from reducelab.checking.simulation import simulate

    result = simulate(lab, source, options, progress)
    if key and _would_repeat(result):
        cache.store(key, json.dumps(result.to_json()).encode())
    return result


def _with_gpu(
    lab: Lab, source: Source, simulated: CheckResult, options: CheckOptions, progress: Progress
) -> CheckResult:
    if options.device == "sim" or simulated.unjudged:
        return simulated
    from reducelab.gpu import find_gpu, require_gpu, why_gpu_is_unusable

    gpu = require_gpu() if options.device == "gpu" else find_gpu()
    if gpu is None:
        fault = why_gpu_is_unusable()
        return simulated.without_gpu(fault) if fault else simulated
    from reducelab.checking.hardware import judge_on_gpu

    return judge_on_gpu(gpu, lab, source, simulated, options, progress)


def _result_key(lab: Lab, source: Source, options: CheckOptions) -> str:
    grader = [
        *paths.PACKAGE.rglob("*.py"),
        *paths.COMMON.iterdir(),
        *paths.judge().parent.iterdir(),
    ]
    asked = replace(options, device="sim", require_confinement=False)
    tools = find_toolchain().identity, cache.stamps(grader)
    return cache.make_key("result", lab, source.name, source.sha256, asked, tools)


def _would_repeat(result: CheckResult) -> bool:
    """A time limit or a crash can be the doing of a busy machine."""
    chancy = (each.kind == "crash" or "limit" in each.details for each in result.findings)
    return not result.unjudged and not any(chancy)
