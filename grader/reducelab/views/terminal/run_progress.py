"""Says how far a long `run` has got. The program is printing too, so it takes whole lines."""

from reducelab.judge.outcomes import RunProgress
from reducelab.views.terminal.style import show, styled

_FIRST_SECONDS = 5
_LONGEST_SILENCE = 30


class ProgressPrinter:
    def __init__(self, *, checks: bool) -> None:
        self._due: float = _FIRST_SECONDS
        self._advice = " Ctrl-C shows what was found so far"
        self._advice += ", and --checks off is faster." if checks else "."

    def __call__(self, progress: RunProgress) -> None:
        if progress.seconds < self._due:
            return
        self._due = progress.seconds + min(progress.seconds, _LONGEST_SILENCE)
        line = f"[{_duration(progress.seconds)}] {_activity(progress)}.{self._advice}"
        self._advice = ""
        show([styled(line, "faint")], err=True)


def _activity(progress: RunProgress) -> str:
    if not progress.kernel:
        return "running host code"
    launch = f"launch {progress.launch:,}, {progress.kernel}"
    if not 0 < progress.share < 1:
        return f"{launch}: {progress.instructions:,} instructions, and no estimate yet"
    left = progress.launch_seconds * (1 - progress.share) / progress.share
    return f"{launch}: {progress.share:.0%} done, about {_duration(max(left, 1))} left in it"


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:,.0f} h"
