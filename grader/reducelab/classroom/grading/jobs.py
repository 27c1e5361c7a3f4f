"""A job is one file's content, checked against one lab in one way."""

import functools
import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from reducelab import __version__, paths
from reducelab.checking import CheckOptions
from reducelab.lab import Lab
from reducelab.toolchain.discovery import find_toolchain


@dataclass(frozen=True, slots=True)
class Job:
    lab: Lab
    options: CheckOptions
    sha256: str

    @property
    def key(self) -> str:
        """Changes with whatever could change the result, and not with who handed the file in."""
        setting = _setting(self.lab.manifest, self.lab.solution, self.options)
        return _sha256(f"{self.lab.number} {setting} {self.sha256}".encode())


@functools.cache
def grader_identity() -> str:
    judge = _sha256(paths.judge().read_bytes())
    return f"reducelab {__version__}, judge {judge[:12]}, nvcc {find_toolchain().version}"


@functools.cache
def _setting(manifest: Path, solution: Path, options: CheckOptions) -> str:
    files = [_sha256(file.read_bytes()) for file in (manifest, solution) if file.is_file()]
    # 30 and 30.0 are one weight, and a seed is too long for a float.
    rules = json.loads(json.dumps(asdict(options)), parse_int=float)
    return json.dumps([grader_identity(), files, rules, options.seed])


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
