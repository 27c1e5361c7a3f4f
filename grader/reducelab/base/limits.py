"""The stated limits, each far above honest use. docs/security.md lists them."""

from dataclasses import dataclass
from typing import Literal

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30


@dataclass(frozen=True)
class Limit:
    name: str
    value: int
    unit: Literal["bytes", "seconds", "instructions", "operations", "entries", "levels"]

    @property
    def amount(self) -> str:
        """Such as "4 GiB" or "120 seconds"."""
        if self.unit == "bytes":
            for size, prefix in ((GIB, "GiB"), (MIB, "MiB"), (KIB, "KiB")):
                if self.value % size == 0:
                    return f"{self.value // size} {prefix}"
        return f"{self.value:,} {self.unit}"

    def refusal(self, subject: str) -> str:
        """One sentence that names the limit: `subject` is what went past it."""
        return f"{subject} went past the {self.name} limit of {self.amount}."


# Time limits count processor time, so that a busy machine changes no grade. Work that has taken
# this many times its limit by the clock is given up, and is not held against the student.
PATIENCE = 8

SOURCE_SIZE = Limit("source size", 1 * MIB, "bytes")

COMPILE_TIME = Limit("compile time", 120, "seconds")
COMPILE_MEMORY = Limit("compile memory", 2 * GIB, "bytes")
COMPILE_FILE_SIZE = Limit("compiled file size", 256 * MIB, "bytes")
COMPILE_OUTPUT = Limit("compiler output", 1 * MIB, "bytes")

HOST_TIME = Limit("host time", 120, "seconds")  # of a whole program
CALL_TIME = Limit("host time", 2, "seconds")  # in one call of a lab's reduce
CALL_OPERATIONS = Limit("operation", 2000, "operations")
JUDGING_TIME = Limit("judging time", 300, "seconds")  # of one judge process
JUDGE_MEMORY = Limit("simulator memory", 8 * GIB, "bytes")
HOST_MEMORY = Limit("host memory", 4 * GIB, "bytes")
OUTPUT = Limit("output", 16 * MIB, "bytes")
DEVICE_MEMORY = Limit("device memory", 1 * GIB, "bytes")
# For the long and full rungs, whose memory is backed only where it is touched.
LONG_DEVICE_MEMORY = Limit("device memory", 64 * GIB, "bytes")
# What a whole program is told of: more than any GPU has, and backed only where it is touched.
PROGRAM_DEVICE_MEMORY = Limit("device memory", 512 * GIB, "bytes")
INSTRUCTIONS = Limit("instruction", 2_000_000_000, "instructions")
# A whole program's launch may go on for as long as its blocks keep finishing.
STALL = Limit("instruction", 1_000_000_000, "instructions")

ARCHIVE_SIZE = Limit("unpacked archive size", 2 * GIB, "bytes")
ARCHIVE_ENTRIES = Limit("archive entry", 200_000, "entries")
ARCHIVE_DEPTH = Limit("archive depth", 4, "levels")
