"""Loads and stores of every width, in every space."""

from random_kernels.kernel import RESULT_NAMES, Step
from random_kernels.values import awkward, width

SLOT = 16
SCALARS = [f"{letter}{bits}" for letter in "bus" for bits in (8, 16, 32, 64)] + ["f32", "f64"]
ORDERED_LOADS = ["", ".volatile", ".relaxed.gpu", ".acquire.cta"]
ORDERED_STORES = ["", ".volatile", ".relaxed.sys", ".release.gpu"]


def own_cells(space, shape, size, index="%rank"):
    """Declares `size` bytes for each thread, and points %p at those of one in this block."""
    declaration = f".{space} .align 16 .b8 $cells[{size * shape.block_size}];"
    lines = [".reg .b64 %p;", "mov.u64 %p, $cells;", f"mad.wide.u32 %p, {index}, {size}, %p;"]
    if space == "global":
        declaration = f".global .align 16 .b8 $cells[{size * shape.threads}];"
        lines.append(f"mad.wide.u32 %p, %block, {size * shape.block_size}, %p;")
    return declaration, lines


def _access(rng):
    """A type, how many of it, and an aligned offset in a slot."""
    kind = rng.choice(SCALARS)
    count = rng.choice([n for n in (1, 1, 2, 4) if n * width(kind) <= 8 * SLOT])
    return kind, count, rng.randrange(0, SLOT, count * width(kind) // 8)


def _spell(kind, count, names):
    registers = ", ".join(f"%{name}" for name in names[:count])
    return (f".{kind}", registers) if count == 1 else (f".v{count}.{kind}", f"{{{registers}}}")


def _holder(rng, kind):
    """A register for it: an integer may travel in a wider one."""
    fitting = [bits for bits in (16, 32, 64) if bits >= width(kind)]
    return f"b{fitting[0] if kind[0] in 'fb' else rng.choice(fitting)}"


def _load(rng, opcode):
    kind, count, offset = _access(rng)
    suffix, registers = _spell(kind, count, RESULT_NAMES)
    return f"{opcode}{suffix} {registers}, [%p+{offset}]", [_holder(rng, kind)] * count


def _store(rng, shape, opcode):
    kind, count, offset = _access(rng)
    suffix, registers = _spell(kind, count, "bcde")
    holder = _holder(rng, kind)
    operands = [(holder, awkward(rng, holder, shape.threads)) for _ in range(count)]
    return f"{opcode}{suffix} [%p+{offset}], {registers}", operands


def _qualified(rng, name, space, orders, cache_hints):
    if space == ".local":
        return name + space
    if space == ".global" and rng.random() < 0.3:
        return name + space + rng.choice(cache_hints)
    return name + rng.choice(orders) + space


def exchange(rng, shape):
    """Each thread fills a slot and overwrites part of it. Then a neighbour reads another part."""
    space = rng.choice(["shared", "global", "local"])
    declaration, lines = own_cells(space, shape, SLOT)
    if space == "local":
        declaration, lines = "", [f".local .align 16 .b8 $cells[{SLOT}];", *lines[:2]]
    is_generic = rng.random() < 0.4
    suffix = "" if is_generic else f".{space}"
    if is_generic:
        lines.append(f"cvta.{space}.u64 %p, %p;")
    is_private = space == "local"
    store_orders, load_orders = ([""], [""]) if is_private else (ORDERED_STORES, ORDERED_LOADS)
    store, operands = _store(
        rng, shape, _qualified(rng, "st", suffix, store_orders, [".wb", ".cg", ".cs", ".wt"])
    )
    load, results = _load(
        rng, _qualified(rng, "ld", suffix, load_orders, [".ca", ".cg", ".cs", ".lu", ".cv"])
    )
    lines += [f"st{suffix}.v2.b64 [%p], {{%a, %a}};", f"{store};"]
    if not is_private:
        lines += [
            rng.choice(["", "membar.gl;", "membar.cta;", "fence.acq_rel.gpu;", "fence.sc.sys;"]),
            "bar.sync 0;",
            f"add.u32 %word, %rank, {rng.randrange(shape.block_size)};",
            f"rem.u32 %word, %word, {shape.block_size};",
            "sub.s32 %word, %word, %rank;",
            f"mad.wide.s32 %p, %word, {SLOT}, %p;",
        ]
    operands.insert(0, ("b64", awkward(rng, "b64", shape.threads)))
    body = "\n".join([*lines, f"{load};"])
    return Step(f"{store}; {load}, in {space} memory", body, operands, results, declaration)


def table_lookup(rng, shape):
    opcode = rng.choice(["ld.const", "ld.global.nc", "ld.global", "ldu.global"])
    kind = rng.choice(["b8", "u16", "u32", "u64"])
    slots = 1 if opcode == "ldu.global" else 4
    entries = awkward(rng, kind, slots * SLOT * 8 // width(kind))
    initial = ", ".join(map(hex, entries))
    declaration = (
        f".{opcode.split('.')[1]} .align 16 .{kind} $table[{len(entries)}] = {{{initial}}};"
    )
    load, results = _load(rng, opcode)
    prefetch = "prefetch.global.L2 [%p];" if "global" in opcode else ""
    body = f"""
        .reg .b64 %p;
        mov.u64 %p, $table;
        mad.wide.u32 %p, %a, {SLOT}, %p;
        {prefetch}
        {load};"""
    indices = rng.choices(range(slots), k=shape.threads)
    return Step(load, body, [("u32", indices)], results, declaration)


def local_array(rng, shape):
    length = rng.choice([4, 8, 16])
    fill = "\n".join(
        f"add.u32 %word, %a, {i}; st.local.u32 [$array+{4 * i}], %word;" for i in range(length)
    )
    body = f"""
        .local .align 4 .b32 $array[{length}];
        .reg .b64 %base, %p;
        {fill}
        mov.u64 %base, $array;
        mad.wide.u32 %p, %b, 4, %base;
        st.local.u32 [%p], %thread;
        mad.wide.u32 %p, %c, 4, %base;
        ld.local.u32 %x, [%p];"""
    indices = [("u32", rng.choices(range(length), k=shape.threads)) for _ in range(2)]
    operands = [("u32", awkward(rng, "u32", shape.threads)), *indices]
    return Step("an indexed local array", body, operands, ["u32"])


def dynamic_shared(rng, shape):
    """Through 32-bit addresses, as nvcc prefers, and from generic and back."""
    body = f"""
        .reg .b32 %base;
        .reg .b64 %p;
        mov.u32 %base, dynamic;
        mad.lo.u32 %word, %rank, 8, %base;
        st.shared.b64 [%word], %a;
        barrier.sync 0;
        cvta.shared.u64 %p, dynamic;
        isspacep.{rng.choice(["shared", "global", "local"])} %y, %p;
        cvta.to.shared.u64 %p, %p;
        mad.wide.u32 %p, %b, 8, %p;
        ld.shared.b64 %x, [%p];
        barrier.sync.aligned 0;"""
    operands = [
        ("b64", awkward(rng, "b64", shape.threads)),
        ("u32", rng.choices(range(shape.block_size), k=shape.threads)),
    ]
    return Step("dynamic shared memory", body, operands, ["b64", "pred"])


def repack(rng, shape):
    whole, count = rng.choice([(32, 2), (64, 2), (64, 4)])
    parts = [f"%part{i}" for i in range(count)]
    unpack = f"mov.b{whole} {{{', '.join(parts)}}}, %a"
    pack = f"mov.b{whole} %x, {{{', '.join(rng.sample(parts, count))}}}"
    body = f".reg .b{whole // count} %part<{count}>;\n{unpack};\n{pack};"
    kind = f"b{whole}"
    return Step(f"{unpack}; {pack}", body, [(kind, awkward(rng, kind, shape.threads))], [kind])


MAKERS = [exchange] * 6 + [table_lookup, table_lookup, local_array, dynamic_shared, repack]
