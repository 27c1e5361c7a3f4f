"""The kinds of mutation, and the order in which they are tried.

An edit that plainly makes a kernel endless is not made, since each costs a GPU its watchdog's time.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from mutants.edits import Edit, Mutant, Origin

Change = tuple[int, int, str]  # where it starts and ends in a line, and what goes there

_FOR = re.compile(r"\bfor \([^;]*;[^;]*;(?:(?:[^()]|\([^()]*\))*)\)")
_COUNT = re.compile(r"\b(?:unsigned|size_t|int) (?:blocks|parts|tiles|needed) = ([^;]+);")
_GRID = re.compile(r"<<<([^,]*[a-z][^,]*),")
_ROUNDED_UP = re.compile(r"\((n|n / 4) \+ (?:\w+ - 1|\d+)\) / (\w+)")
_CAPS = (1024, 4096, 16384, 65535, 1 << 18, 1 << 20)
_DECLARED = r"(?= \w+(?:\[\w*\])?(?: =|[;,)]))"
_NARROWER = {
    rf"(?<!unsigned )\bint{_DECLARED}": ("float", "short"),
    rf"(?<!unsigned )\blong long{_DECLARED}": ("int", "double"),
    rf"\bdouble{_DECLARED}": ("float",),
    rf"\bfloat{_DECLARED}": ("int",),
}
_ARITHMETIC = {"+": "-", "-": "+", "*": "+", "/": "%", "%": "/", "+=": "=", "&&": "||", "||": "&&"}
_COMPARISONS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "=="}


def _matches(pattern: str, line: str, *, in_loop_heads: bool = True) -> Iterator[re.Match[str]]:
    loop = None if in_loop_heads else _FOR.search(line)
    for found in re.finditer(pattern, line):
        if not (loop and loop.start() <= found.start() < loop.end()):
            yield found


def _constants(line: str) -> Iterator[Change]:
    for found in _matches(r"(?<![\w.~])\d+(?![\w.])", line):
        value = int(found[0])
        others = {value + 1, 2 * value}
        if not _FOR.search(line):
            others |= {max(value - 1, 0), value // 2}
        yield from ((*found.span(), str(other)) for other in sorted(others - {value}))
    for found in _matches(r"\bLLONG_MAX\b", line):
        yield from ((*found.span(), other) for other in ("0", "INT_MAX", "(1LL << 53)"))


def _arithmetic(line: str) -> Iterator[Change]:
    for found in _matches(r"(?<= )(\+=|&&|\|\||[-+*/%])(?= )", line, in_loop_heads=False):
        yield *found.span(), _ARITHMETIC[found[0]]


def _comparisons(line: str) -> Iterator[Change]:
    for found in _matches(r"(?<= )([<>]=?|[=!]=)(?= )", line):
        if not line.startswith(("> 0;", "> 1;"), found.start()):
            yield *found.span(), _COMPARISONS[found[0]]


def _off_by_one(line: str) -> Iterator[Change]:
    for found in _matches(r"(?<=< )\w[\w.]*(?=[;)]| \?| &&)|(?<=, )(?:n|blocks)(?=,)", line):
        yield *found.span(), f"{found[0]} + 1"
        if found[0] not in ("n", "quad_count"):  # 0 - 1 is a very long loop
            yield *found.span(), f"{found[0]} - 1"
    for found in _matches(r" [-+] 1\b", line, in_loop_heads=False):
        yield *found.span(), ""


def _index_types(line: str) -> Iterator[Change]:
    if line.startswith("void reduce("):
        return
    for found in _matches(rf"\bsize_t{_DECLARED}", line):
        yield from ((*found.span(), other) for other in ("int", "unsigned"))


def _count_types(line: str) -> Iterator[Change]:
    """A count in a type that holds it only while n is modest."""
    for found in _matches(r"\b(?:unsigned|size_t)(?= (?:blocks|needed|tiles|quad_count) =)", line):
        yield *found.span(), "unsigned short"
    for found in _matches(r"(?<=\()size_t(?=\)blockIdx)", line, in_loop_heads=False):
        yield *found.span(), "unsigned short"
    for found in _ROUNDED_UP.finditer(line):
        yield *found.span(), f"(size_t)ceilf((float)({found[1]}) / {found[2]})"
    for found in _matches(r"(?<=< )n\b", line):
        yield *found.span(), "(size_t)(float)n"


def _value_types(line: str) -> Iterator[Change]:
    if line.startswith(("void reduce(", "constexpr", "int device")):
        return
    for pattern, others in _NARROWER.items():
        for found in _matches(pattern, line, in_loop_heads=False):
            yield from ((*found.span(), other) for other in others)


def _dropped(line: str) -> Iterator[Change]:
    is_declaration = re.match(r"(?!else |return )[\w:<>]+ [*&]?\w", line)
    is_whole = line.endswith(";") and line.count("(") == line.count(")")
    if is_whole and not is_declaration and not line.startswith(("}", "return ")):
        yield 0, len(line), ";"


def _grid_caps(line: str) -> Iterator[Change]:
    for found in (*_COUNT.finditer(line), *_GRID.finditer(line)):
        for cap in _CAPS:
            yield *found.span(1), f"min((size_t)({found[1]}), (size_t){cap})"
    existing = r"(?:(?<=MAX_BLOCKS = )|(?<=MOST_PARTS = )|(?<=MULTIPROCESSOR = )|(?<=<<<))\d+"
    for found in _matches(existing, line):
        if (cap := int(found[0])) > 1:
            yield from ((*found.span(), str(other)) for other in (cap + 1, 16 * cap))


def _loops_to_ifs(line: str) -> Iterator[Change]:
    if line.startswith("while ("):
        yield 0, len("while"), "if"
    if line.startswith("} while ("):
        yield len("} while ("), len(line) - len(");"), "false"
    if loop := _FOR.search(line):
        start, condition, _ = loop[0].removeprefix("for (").split(";")
        yield *loop.span(), f"if ({start};{condition})"


# Each kind, and its share of the mutants. Those that tend to fail only at large sizes get more.
KINDS: dict[str, tuple[Callable[[str], Iterator[Change]], int]] = {
    "grid-cap": (_grid_caps, 4),
    "count-type": (_count_types, 3),
    "value-type": (_value_types, 4),
    "index-type": (_index_types, 1),
    "loop-to-if": (_loops_to_ifs, 3),
    "dropped": (_dropped, 3),
    "constant": (_constants, 3),
    "arithmetic": (_arithmetic, 2),
    "comparison": (_comparisons, 2),
    "off-by-one": (_off_by_one, 2),
}


def mutants_of(origin: Origin) -> Iterator[Mutant]:
    for index, line in enumerate(origin.lines):
        if line.startswith(("#", "static_assert", "asm")):
            continue
        occurrence = origin.lines[: index + 1].count(line)
        for kind, (changes, _) in KINDS.items():
            for start, end, new in changes(line):
                edit = Edit(line[:start], line[start:end], new, line[end:], occurrence)
                yield Mutant(origin, kind, edit)


def candidates(origins: Sequence[Origin]) -> list[Mutant]:
    """Every mutant, in an order whose every beginning is spread over the labs and the kinds."""
    piles: dict[tuple[str, str], list[Mutant]] = defaultdict(list)
    for origin in origins:
        for mutant in mutants_of(origin):
            piles[origin.lab.name, mutant.kind].append(mutant)
    placed = [
        ((turn + _chance(mutant, "place")) / KINDS[mutant.kind][1], mutant)
        for pile in piles.values()
        for turn, mutant in enumerate(sorted(pile, key=lambda each: _chance(each, "turn")))
    ]
    return [mutant for _, mutant in sorted(placed, key=lambda pair: pair[0])]


def _chance(mutant: Mutant, purpose: str) -> float:
    """From 0 to 1, and the same on every machine, whatever other mutants there are."""
    name = f"{purpose} {mutant.origin.name} {mutant.edit.occurrence} {mutant.edit}"
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:6], "big") / 2**48
