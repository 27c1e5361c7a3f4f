from pathlib import Path

import pytest

from reducelab.base.errors import UsageError
from reducelab.model.constants import with_constant
from reducelab.model.source import Source


def changed(code):
    return with_constant(Source(Path("k.cu"), code.encode()), "B", 64).text


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("constexpr unsigned B = 256;  // B = 1;", "constexpr unsigned B = 64;  // B = 1;"),
        ("static const int A = 1, B = f(2, 3), C = B;", "static const int A = 1, B = 64, C = B;"),
        ("constexpr int B{2 * 8};", "constexpr int B{ 64};"),
        ("enum : int { A = 1, B = 1 << 8 };", "enum : int { A = 1, B = 64};"),
        ("#define B (8 * 32)  // é\nint x;", "#define B 64  // é\nint x;"),
        ("#define B \\\n  256\nint x;", "#define B 64\n\nint x;"),
        ("#define A (\nconst int B =\n  256;", "#define A (\nconst int B = 64\n;"),
        ("{ const int B = 8; } { const int B=8; }", "{ const int B = 64; } { const int B= 64; }"),
    ],
)
def test_only_the_value_changes_and_no_line_moves(code, expected):
    assert changed(code) == expected


@pytest.mark.parametrize(
    "code",
    [
        "int B = 256;",
        "// constexpr int B = 256;",
        "constexpr int BB = 1; const bool same = B == 2;",
        "#define B(x) x",
        "void f(const int B = 256);",
        "enum { A, B };",
    ],
)
def test_what_is_no_constant_with_a_value_is_refused(code):
    with pytest.raises(UsageError, match="defines no constant B"):
        changed(code)


def test_two_different_values_are_refused_by_line():
    with pytest.raises(UsageError, match="lines 2 and 4"):
        changed("#if X\n#define B 1\n#else\n#define B 2\n#endif")
