"""What a GPU answered for one kernel, and how the simulator's answer differs from it."""

import base64
import struct
import zlib
from dataclasses import dataclass

from random_kernels.kernel import OPERAND_NAMES, RESULT_NAMES

THREADS_SHOWN = 3


def _packed(values):
    return struct.pack(f"<{len(values)}Q", *values)


def _encode(data):
    return base64.b64encode(data).decode()


def _fingerprint(kernel):
    return zlib.crc32(kernel.ptx.encode() + kernel.input)


def _named(names, columns, thread):
    return ", ".join(f"{n}={column[thread]:#x}" for n, column in zip(names, columns, strict=False))


def _describe(kernel, step, got, threads, expected=None):
    lines = [f"kernel {kernel.name}: {step.title}"]
    for thread in threads[:THREADS_SHOWN]:
        operands = _named(OPERAND_NAMES, [column for _, column in step.operands], thread)
        gpu = f", the GPU {_named(RESULT_NAMES, expected, thread)}" if expected else ""
        simulated = _named(RESULT_NAMES, got, thread)
        lines.append(f"  thread {thread} with {operands}: the simulator gave {simulated}{gpu}")
    return "\n".join(lines)


def _step_differences(kernel, step, got, expected):
    agree = step.tolerance.allows if step.tolerance else int.__eq__
    threads = [
        thread
        for thread in range(kernel.shape.threads)
        if not all(agree(g[thread], e[thread]) for g, e in zip(got, expected, strict=True))
    ]
    return [_describe(kernel, step, got, threads, expected)] if threads else []


def differences(kernel, simulated, real):
    """A paragraph for each step on which two whole outputs differ."""
    pairs = zip(kernel.split(simulated), kernel.split(real), strict=True)
    return [
        paragraph
        for (step, got), (_, expected) in pairs
        if got != expected
        for paragraph in _step_differences(kernel, step, got, expected)
    ]


def _unequal(first, second):
    return [index for index, (x, y) in enumerate(zip(first, second, strict=True)) if x != y]


@dataclass
class Digest:
    """An output in a few hundred bytes.

    Exact results form a table of steps by threads. One checksum for each step and one for each
    thread locate a wrong cell. Approximate results have to be kept whole.
    """

    kernel: int
    steps: str
    threads: str
    approximate: list

    @classmethod
    def of(cls, kernel, output):
        results = kernel.split(output)
        exact = [columns for step, columns in results if not step.tolerance]
        by_step = [zlib.crc32(b"".join(map(_packed, columns))) for columns in exact]
        rows = zip(*(column for columns in exact for column in columns), strict=True)
        return cls(
            _fingerprint(kernel),
            _encode(struct.pack(f"<{len(by_step)}I", *by_step)),
            _encode(bytes(zlib.crc32(_packed(row)) % 256 for row in rows)),
            [_encode(zlib.compress(_packed(c[0]))) for step, c in results if step.tolerance],
        )

    def is_for(self, kernel):
        return self.kernel == _fingerprint(kernel)

    def differences(self, kernel, simulated):
        """As `differences`, except that the GPU's own bits are not known."""
        other, results = Digest.of(kernel, simulated), kernel.split(simulated)
        threads = _unequal(*(base64.b64decode(d.threads) for d in (self, other)))
        steps = _unequal(
            *(struct.iter_unpack("<I", base64.b64decode(d.steps)) for d in (self, other))
        )
        exact = [result for result in results if not result[0].tolerance]
        found = [_describe(kernel, *exact[index], threads) for index in steps]
        approximate = [result for result in results if result[0].tolerance]
        for (step, got), text in zip(approximate, self.approximate, strict=True):
            expected = struct.unpack(f"<{len(got[0])}Q", zlib.decompress(base64.b64decode(text)))
            found += _step_differences(kernel, step, got, [expected])
        return found
