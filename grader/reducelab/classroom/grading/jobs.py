"""A job is one file's content, checked against one lab in one way."""

import functools
from dataclasses import dataclass

from reducelab.checking.result_key import result_key
from reducelab.model.lab import Lab
from reducelab.model.options import CheckOptions


@dataclass(frozen=True)
class Job:
    lab: Lab
    options: CheckOptions
    sha256: str

    @functools.cached_property
    def key(self) -> str:
        return result_key(self.lab, self.options, self.lab.file_name, self.sha256)
