"""Builds the judge, and puts it in the wheel with the labs. reducelab/paths.py finds them."""

import subprocess
import sysconfig
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_COURSE = ("labs", "solutions", "docs", "common", "build/libexec")
# `reducelab gradescope` hands the source on, to be built on Gradescope's machines.
_GRADER_PARTS = ("native", "launch.py", "tools/make", "tools/scripts")
_BUNDLED = (*_COURSE, "Makefile", "pyproject.toml", *(f"grader/{part}" for part in _GRADER_PARTS))


class BundleHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        subprocess.run(["make", "native", "BUILD=build"], cwd=self.root, check=True)
        if version == "editable":
            return
        build_data["force_include"] |= {name: f"reducelab/_bundle/{name}" for name in _BUNDLED}
        # The programs suit one kind of machine, and any Python.
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{sysconfig.get_platform().replace('-', '_')}"
