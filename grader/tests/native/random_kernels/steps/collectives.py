"""What threads do together: shuffles, votes, reductions and barriers."""

from random_kernels.kernel import Step
from random_kernels.steps.memory import own_cells
from random_kernels.values import awkward

WARP = 32
SPECIAL_REGISTERS = [
    *(f"%{name}.{axis}" for name in ("tid", "ntid", "ctaid", "nctaid") for axis in "xyz"),
    *(f"%lanemask_{relation}" for relation in ("eq", "lt", "le", "gt", "ge")),
    "%laneid",
    "%dynamic_smem_size",
    "WARP_SZ",
]


def _teams(rng, shape):
    """Splits each warp into teams, and gives each thread the lanes of its own."""
    teams = []
    for _ in range(shape.blocks):
        for first in range(0, shape.block_size, WARP):
            colours = rng.choices(
                range(rng.choice([1, 1, 2, 4])), k=min(WARP, shape.block_size - first)
            )
            teams += [[lane for lane, c in enumerate(colours) if c == own] for own in colours]
    return teams


def _masks(teams):
    return "b32", [sum(1 << lane for lane in team) for team in teams]


def _mostly_alike(rng, shape):
    """Predicates that are often unanimous."""
    share = rng.choice([0, 0.02, 0.5, 0.98, 1])
    return "pred", [int(rng.random() < share) for _ in range(shape.threads)]


def _instruction(text, operands, results):
    return Step(text, f"{text};", operands, results)


def team_shuffle(rng, shape):
    teams = _teams(rng, shape)
    sources = [rng.choice(team) + WARP * rng.randrange(3) for team in teams]
    operands = [("b32", awkward(rng, "b32", shape.threads)), ("b32", sources), _masks(teams)]
    return _instruction("shfl.sync.idx.b32 %x, %a, %b, 31, %c", operands, ["b32"])


def shuffle(rng, shape):
    if shape.block_size % WARP:
        return team_shuffle(rng, shape)
    mode = rng.choice(["up", "down", "bfly", "idx"])
    as_cuda_does = (WARP - rng.choice([2, 4, 8, 16, 32])) << 8 | (0 if mode == "up" else 31)
    controls = [rng.choice([as_cuda_does, rng.getrandbits(13)]) for _ in range(shape.threads)]
    lanes = rng.choices(range(40), k=shape.threads)
    operands = [("b32", awkward(rng, "b32", shape.threads)), ("b32", lanes), ("b32", controls)]
    return _instruction(f"shfl.sync.{mode}.b32 %x|%y, %a, %b, %c, -1", operands, ["b32", "pred"])


def vote(rng, shape):
    mode = rng.choice(["all.pred", "any.pred", "uni.pred", "ballot.b32"])
    operands = [_mostly_alike(rng, shape), _masks(_teams(rng, shape))]
    text = f"vote.sync.{mode} %x, {rng.choice(['', '!'])}%a, %b"
    return _instruction(text, operands, [mode.split(".")[1]])


def match(rng, shape):
    kind = rng.choice(["b32", "b64"])
    keys = rng.choices(awkward(rng, kind, rng.choice([1, 2, 6])), k=shape.threads)
    operands = [(kind, keys), _masks(_teams(rng, shape))]
    if rng.random() < 0.5:
        return _instruction(f"match.any.sync.{kind} %x, %a, %b", operands, ["b32"])
    return _instruction(f"match.all.sync.{kind} %x|%y, %a, %b", operands, ["b32", "pred"])


def warp_reduce(rng, shape):
    arithmetic = [f"{name}.{kind}" for name in ("add", "min", "max") for kind in ("u32", "s32")]
    operation = rng.choice([*arithmetic, "and.b32", "or.b32", "xor.b32"])
    operands = [("b32", awkward(rng, "b32", shape.threads)), _masks(_teams(rng, shape))]
    return _instruction(f"redux.sync.{operation} %x, %a, %b", operands, ["b32"])


def barrier_reduce(rng, shape):
    mode = rng.choice(["popc.u32", "and.pred", "or.pred"])
    text = f"{rng.choice(['bar', 'barrier'])}.red.{mode} %x, 0, {rng.choice(['', '!'])}%a"
    return _instruction(text, [_mostly_alike(rng, shape)], [mode.split(".")[1]])


def warp_exchange(rng, shape):
    teams = _teams(rng, shape)
    declaration, lines = own_cells("shared", shape, 4)
    lines += [
        "st.shared.b32 [%p], %thread;",
        "bar.warp.sync %b;",
        "mov.u32 %word, %laneid;",
        "sub.s32 %word, %a, %word;",
        "mad.wide.s32 %p, %word, 4, %p;",
        "ld.shared.b32 %x, [%p];",
    ]
    operands = [("u32", [rng.choice(team) for team in teams]), _masks(teams)]
    return Step(
        "an exchange around bar.warp.sync", "\n".join(lines), operands, ["b32"], declaration
    )


def hand_over(rng, shape):
    """The first warp arrives at a named barrier without waiting, and the second reads its words."""
    if shape.block_size < 2 * WARP:
        return warp_exchange(rng, shape)
    barrier = rng.randint(1, 15)
    declaration, lines = own_cells("shared", shape, 4)
    body = (
        "\n".join(lines)
        + f"""
        .reg .pred %skip;
        mov.b32 %x, 0;
        st.shared.b32 [%p], %a;
        setp.ge.u32 %skip, %rank, {2 * WARP};
        @%skip bra $done;
        setp.ge.u32 %skip, %rank, {WARP};
        @%skip bra $consume;
        barrier.arrive {barrier}, {2 * WARP};
        bra $done;
        $consume:
        barrier.sync {barrier}, {2 * WARP};
        ld.shared.b32 %x, [%p+-{4 * WARP}];
        $done:
        barrier.sync 0;"""
    )
    operands = [("b32", awkward(rng, "b32", shape.threads))]
    return Step("a hand-over through barrier.arrive", body, operands, ["b32"], declaration)


def special_register(rng, _shape):
    return _instruction(f"mov.u32 %x, {rng.choice(SPECIAL_REGISTERS)}", [], ["u32"])


def own_active_bit(_rng, _shape):
    """Which other lanes are active is up to the scheduler."""
    body = "activemask.b32 %x;\nmov.u32 %word, %lanemask_eq;\nand.b32 %x, %x, %word;"
    return Step("activemask.b32", body, [], ["b32"])


MAKERS = [
    *[shuffle] * 3,
    *[special_register] * 2,
    *[team_shuffle, vote, match, warp_reduce, barrier_reduce],
    *[warp_exchange, hand_over, own_active_bit],
]
