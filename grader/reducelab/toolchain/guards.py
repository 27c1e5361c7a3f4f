"""Which guards this kernel has, and what `grade` does without them."""

import functools
import json
import os
import shlex
import stat
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from reducelab.base import paths
from reducelab.base.errors import UsageError

OVERRIDE_FLAG = "--allow-unconfined"
# In the environment, so that it reaches the worker processes of `grade`.
_UNPRIVILEGED_VARIABLE = "REDUCELAB_UNPRIVILEGED"
_PURPOSES = {
    "seccomp": "keeps a submission from the network and from other processes",
    "landlock": "keeps the compiler and a submission from other files",
}


@dataclass(frozen=True)
class Guard:
    name: str
    present: bool
    purpose: str


class Isolation(str, Enum):
    FULL = "full"
    UNPRIVILEGED_USER = "unprivileged-user"
    UNCONFINED = "unconfined"


def launcher() -> Path:
    return paths.built("libexec/reducelab-confine")


@functools.cache
def probe_guards() -> tuple[Guard, ...]:
    answer = json.loads(subprocess.check_output([launcher(), "--probe"]))
    return tuple(Guard(name, answer[name], purpose) for name, purpose in _PURPOSES.items())


def uses_unprivileged_user() -> bool:
    return os.environ.get(_UNPRIVILEGED_VARIABLE) == "1"


def require_isolation(private: Iterable[Path], *, allow_unconfined: bool = False) -> Isolation:
    """Call this before compiling strangers' code. `private` is what they must not read.

    Without Landlock, root compiles as an unprivileged user from here on. That protects only what
    the file permissions do, so they are checked.
    """
    missing = [guard.name for guard in probe_guards() if not guard.present]
    if not missing:
        return Isolation.FULL
    if missing == ["landlock"] and os.geteuid() == 0:
        refusal = _refusal_if_exposed([paths.SOLUTIONS, paths.cache_dir(), *private])
    else:
        refusal = UsageError(
            f"This kernel lacks {' and '.join(missing)}, so a submission could act as you. "
            f"Grade on another machine, or in a throwaway account with {OVERRIDE_FLAG}."
        )
    if refusal is None:
        os.environ[_UNPRIVILEGED_VARIABLE] = "1"
        return Isolation.UNPRIVILEGED_USER
    if allow_unconfined:
        return Isolation.UNCONFINED
    raise refusal


def _refusal_if_exposed(private: list[Path]) -> UsageError | None:
    exposed = [str(path) for path in private if _open_to_others(path)]
    if not exposed:
        return None
    return UsageError(
        f"This kernel lacks landlock, so a submission could read {', '.join(exposed)}. "
        f"Close them to other users, or pass {OVERRIDE_FLAG}.",
        shlex.join(["chmod", "o-rwx", *exposed]),
    )


def _open_to_others(path: Path) -> bool:
    path = path.resolve()
    if not path.exists():
        return False
    reachable = all(folder.stat().st_mode & stat.S_IXOTH for folder in path.parents)
    return reachable and bool(path.stat().st_mode & stat.S_IRWXO)
