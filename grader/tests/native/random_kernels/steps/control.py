"""Divergent branches, loops and calls."""

import itertools

from random_kernels.kernel import Step
from random_kernels.values import awkward

VARIABLES = ["%x", "%y", "%a", "%b"]
MIXERS = ["add.u32", "sub.s32", "xor.b32", "mul.lo.u32", "mul.hi.s32", "min.s32", "max.u32"]

# Mixes its two words, and calls itself as often as `depth` says.
FUNCTION = """
.func (.param .b32 result) $NAME(.param .align 4 .b8 pair[8], .param .b32 depth)
{
.reg .b32 %first, %second, %left;
.reg .pred %is_last;
.local .align 4 .b32 kept;
ld.param.b32 %first, [pair];
ld.param.b32 %second, [pair+4];
ld.param.b32 %left, [depth];
st.local.b32 [kept], %second;
MIXER %first, %first, %second;
setp.eq.u32 %is_last, %left, 0;
@%is_last bra $NAME_return;
sub.u32 %left, %left, 1;
CALL
$NAME_return:
ld.local.b32 %second, [kept];
mad.lo.u32 %first, %first, 3, %second;
st.param.b32 [result], %first;
ret;
}
"""


def _call(target, result, first, second, depth):
    is_indirect = target.startswith("%")
    prototype = (
        "prototype: .callprototype (.param .b32 _) _ (.param .align 4 .b8 _[8], .param .b32 _);"
    )
    return f"""{{
        .param .align 4 .b8 words[8];
        .param .b32 count;
        .param .b32 answer;
        st.param.b32 [words], {first};
        st.param.b32 [words+4], {second};
        st.param.b32 [count], {depth};
        {prototype if is_indirect else ""}
        call (answer), {target}, (words, count){", prototype" if is_indirect else ""};
        ld.param.b32 {result}, [answer];
        }}"""


class _Program:
    """A random nest of statements over four variables. Each statement is a list of lines."""

    def __init__(self, rng, with_calls):
        self.rng = rng
        self.with_calls = with_calls
        self.numbers = itertools.count()

    def variable(self):
        return self.rng.choice(VARIABLES)

    def label(self):
        return f"$label{next(self.numbers)}"

    def guard(self):
        """Sets %test, and returns a guard that some threads pass."""
        relation = self.rng.choice(["lt.s32", "hs.u32"])
        test = f"setp.{relation} %test, {', '.join(self.rng.sample(VARIABLES, 2))};"
        return f"{test} @{self.rng.choice(['', '!'])}%test"

    def block(self, depth):
        kinds = [self.assignment, self.guarded] + [self.call] * self.with_calls
        kinds += [self.branch, self.branch, self.loop, self.switch] if depth else [self.assignment]
        statements = self.rng.choices(kinds, k=self.rng.randint(1, 3))
        return [line for statement in statements for line in statement(depth - 1)]

    def assignment(self, _depth):
        mixer = self.rng.choice(MIXERS)
        target = self.variable()
        return [
            f"{mixer} {target}, {target}, {self.variable()};",
            f"mad.lo.u32 %x, %x, 5, {target};",
        ]

    def guarded(self, depth):
        return [f"{self.guard()} {self.assignment(depth)[0]}"]

    def call(self, _depth):
        target = self.rng.choice(["$first", "$second", "%function"])
        return [
            f"and.b32 %word, {self.variable()}, 3;",
            _call(target, self.variable(), self.variable(), self.variable(), "%word"),
        ]

    def branch(self, depth):
        otherwise, end = self.label(), self.label()
        taken = [f"{self.guard()} bra {otherwise};", *self.block(depth), f"bra {end};"]
        return [*taken, f"{otherwise}:", *self.block(depth), f"{end}:"]

    def loop(self, depth):
        top, end, counter = self.label(), self.label(), f"%count{depth}"
        return [
            f"and.b32 {counter}, {self.variable()}, 3;",
            f"{top}:",
            *self.block(depth),
            f"{self.guard()} bra {end};" if self.rng.random() < 0.4 else "nanosleep.u32 1;",
            f"sub.s32 {counter}, {counter}, 1;",
            f"setp.ge.s32 %test, {counter}, 0;",
            f"@%test bra {top};",
            f"{end}:",
        ]

    def switch(self, depth):
        targets, end, *cases = (self.label() for _ in range(5))
        lines = [
            f"rem.u32 %word, {self.variable()}, {len(cases)};",
            f"{targets}: .branchtargets {', '.join(cases)};",
            f"brx.idx %word, {targets};",
        ]
        for case in cases:
            lines += [f"{case}:", *self.assignment(depth), f"bra {end};"]
        return [*lines, f"{end}:"]


def _function(rng, name):
    call = _call(f"${name}", "%first", "%second", "%first", "%left")
    return FUNCTION.replace("NAME", name).replace("MIXER", rng.choice(MIXERS)).replace("CALL", call)


def program(rng, shape, with_calls):
    start = """
        .reg .b32 %count<3>;
        .reg .b64 %function;
        .reg .pred %test;
        mov.b32 %x, %thread;
        xor.b32 %y, %a, %b;
        mov.u64 %function, $first;
        @%c mov.u64 %function, $second;"""
    body = "\n".join([start, *_Program(rng, with_calls).block(3), "add.u32 %y, %y, %a;"])
    operands = [(kind, awkward(rng, kind, shape.threads)) for kind in ("u32", "u32", "pred")]
    functions = _function(rng, "first") + _function(rng, "second")
    title = "branches, loops and calls" if with_calls else "branches and loops"
    return Step(title, body, operands, ["u32", "u32"], functions)


def early_exit(rng, shape):
    """This must be a kernel's last step. A thread that leaves writes no result."""
    leave = rng.choice(["exit", "ret"])
    operands = [("pred", awkward(rng, "pred", shape.threads)), ("pred", [0] * shape.threads)]
    return Step(leave, f"@%b trap;\n@%a {leave};\nmov.b32 %x, 1;", operands, ["b32"])
