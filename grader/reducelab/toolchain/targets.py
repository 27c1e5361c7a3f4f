"""The architectures that code is compiled for, as nvcc's flags."""

SIMULATED = 80

Target = tuple[str, ...]

# The simulator runs the PTX. Asking for sm_80 too makes ptxas refuse what no GPU would load.
SIMULATOR: Target = (
    "-gencode",
    f"arch=compute_{SIMULATED},code=[compute_{SIMULATED},sm_{SIMULATED}]",
    "--no-compress",
)


def as_simulated(architecture: int) -> Target:
    """Machine code made from the very PTX that the simulator ran, where the GPU can take it.

    So a submission cannot show one kernel to the simulator and another, under __CUDA_ARCH__, to
    the stopwatch.
    """
    return ("-gencode", f"arch=compute_{min(architecture, SIMULATED)},code=sm_{architecture}")


def native(architecture: int) -> Target:
    """Machine code that may use all that the GPU has, as CUB's tuning needs."""
    return ("-gencode", f"arch=compute_{architecture},code=sm_{architecture}")
