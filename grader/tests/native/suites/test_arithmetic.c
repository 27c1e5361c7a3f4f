// Values worked out from the PTX ISA's definitions. Real GPU answers are in tests/random_kernels.

#include "sim/arithmetic/arithmetic.h"
#include "suites/support/suite.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define NEGATIVE(value) ((uint64_t)0 - (value))

// Floats, by their bits.
#define ONE 0x3F800000
#define TWO 0x40000000
#define THREE 0x40400000
#define MINUS_ONE 0xBF800000
#define MINUS_ZERO 0x80000000
#define HALF_ULP 0x33800000
#define LARGEST 0x7F7FFFFF
#define INFINITE 0x7F800000
#define NOT_A_NUMBER 0x7FFFFFFF
#define DOUBLE_ONE 0x3FF0000000000000

typedef struct {
    const char *mnemonic;
    uint64_t sources[4], result, second;
} Example;

static const Example EXAMPLES[] = {
    {"add.u32", {0xFFFFFFFF, 2}, 1, 0},
    {"add.s32", {0x7FFFFFFF, 0xABCD00000001}, NEGATIVE(0x80000000), 0},
    {"add.sat.s32", {0x7FFFFFFF, 1}, 0x7FFFFFFF, 0},
    {"sub.sat.s32", {0x80000000, 1}, NEGATIVE(0x80000000), 0},
    {"add.cc.u32", {0xFFFFFFFF, 1}, 0, 1},
    {"addc.cc.u64", {UINT64_MAX, 0, 1}, 0, 1},
    {"madc.hi.cc.u32", {0xFFFFFFFF, 0xFFFFFFFF, 1, 1}, 0, 1},
    {"mul.hi.u64", {UINT64_MAX, UINT64_MAX}, UINT64_MAX - 1, 0},
    {"mul.hi.s64", {UINT64_MAX, 5}, UINT64_MAX, 0},
    {"mul.wide.s16", {0xFFFF, 300}, NEGATIVE(300), 0},
    {"mad.wide.u32", {0x80000000, 4, 1}, 0x200000001, 0},
    {"mul24.hi.u32", {0xFF800000, 0x800000}, 0x40000000, 0},
    {"sad.s32", {NEGATIVE(3), 4, 10}, 17, 0},
    {"div.s32", {NEGATIVE(7), 2}, NEGATIVE(3), 0},
    {"rem.s32", {NEGATIVE(7), 2}, NEGATIVE(1), 0},
    {"div.s64", {1ULL << 63, UINT64_MAX}, 1ULL << 63, 0},
    {"div.u32", {0xFFFFFFFF, 3}, 0x55555555, 0},
    {"min.u32", {0xFFFFFFFF, 1}, 1, 0},
    {"min.s32", {0xFFFFFFFF, 1}, UINT64_MAX, 0},
    {"dp4a.s32.u32", {0xFF020304, 0xFF010101, 1000}, 754, 0},
    {"vabsdiff4.u32.u32.u32.add", {0x01FF0005, 0x02000003, 10}, 268, 0},
    {"dp2a.hi.u32.u32", {0x00020003, 0x0A140000, 1}, 81, 0},

    {"not.pred", {1}, 0, 0},
    {"lop3.b32", {0xF0, 0xCC, 0xAA, 0x1A}, 0x1A, 0},
    {"shl.b32", {1, 32}, 0, 0},
    {"shr.s32", {0x80000000, 200}, UINT64_MAX, 0},
    {"shf.l.wrap.b32", {0x12345678, 0x9ABCDEF0, 36}, 0xABCDEF01, 0},
    {"shf.r.clamp.b32", {1, 2, 99}, 2, 0},
    {"clz.b64", {0}, 64, 0},
    {"bfind.s32", {UINT64_MAX}, 0xFFFFFFFF, 0},
    {"bfind.shiftamt.u32", {0x100}, 23, 0},
    {"fns.b32", {0xAAAAAAAA, 3, 1}, 3, 0},
    {"fns.b32", {0xAAAAAAAA, 2, NEGATIVE(1)}, 1, 0},
    {"brev.b32", {1}, 0x80000000, 0},
    {"bfe.s32", {0xF00, 8, 4}, UINT64_MAX, 0},
    {"bfi.b32", {0xFF, 0, 28, 8}, 0xF0000000, 0},
    {"prmt.b32", {0x33221100, 0x87665544, 0xF410}, 0xFF441100, 0},
    {"bmsk.wrap.b32", {1, 2}, 6, 0},
    {"szext.wrap.u32", {0xFFFFFFFF, 0}, 0, 0},

    {"setp.lt.s32", {0xFFFFFFFF, 0}, 1, 0},
    {"setp.lo.u32", {0xFFFFFFFF, 0}, 0, 1},
    {"setp.ne.f32", {NOT_A_NUMBER, ONE}, 0, 1},
    {"setp.neu.f32", {NOT_A_NUMBER, ONE}, 1, 0},
    {"setp.eq.or.s32", {1, 1, 1}, 1, 1},
    {"setp.gt.f16x2", {0x3C000000, 0x00003C00}, 0, 1},
    {"set.eq.f32.s32", {4, 4}, ONE, 0},
    {"slct.u32.f32", {1, 2, MINUS_ZERO}, 1, 0},
    {"testp.normal.f32", {0}, 1, 0},

    {"add.f32", {ONE, HALF_ULP}, ONE, 0},
    {"add.rp.f32", {ONE, HALF_ULP}, ONE + 1, 0},
    {"add.rm.f32", {ONE, MINUS_ONE}, MINUS_ZERO, 0},
    {"add.rz.f32", {LARGEST, LARGEST}, LARGEST, 0},
    {"add.ftz.f32", {1, 1}, 0, 0},
    {"mul.f32", {0x00800000, ONE - 1}, 0x00800000, 0},
    {"mul.ftz.f32", {0x00800000, ONE - 1}, 0, 0},
    {"add.sat.f32", {NOT_A_NUMBER, ONE}, 0, 0},
    {"sub.f32", {INFINITE, INFINITE}, NOT_A_NUMBER, 0},
    {"fma.rn.f32", {ONE + 1, ONE - 2, MINUS_ONE}, 0xA8800000, 0},
    {"div.rz.f32", {ONE, THREE}, 0x3EAAAAAA, 0},
    {"sqrt.rp.f32", {TWO}, 0x3FB504F4, 0},
    {"sub.rz.f64", {DOUBLE_ONE, 1}, DOUBLE_ONE - 1, 0},
    {"min.f32", {0, MINUS_ZERO}, MINUS_ZERO, 0},
    {"max.f32", {NOT_A_NUMBER, MINUS_ONE}, MINUS_ONE, 0},
    {"max.NaN.f32", {0x7FC00000, ONE}, NOT_A_NUMBER, 0},
    {"copysign.f32", {MINUS_ZERO, ONE}, MINUS_ONE, 0},
    {"add.f16x2", {0x7BFF3C00, 0x7BFF3C00}, 0x7C004000, 0},
    {"fma.rn.relu.bf16", {0xBF80, 0x3F80, 0}, 0, 0},
    {"ex2.approx.f32", {THREE}, 0x41000000, 0},
    {"lg2.approx.f32", {0x41000000}, THREE, 0},
    {"sin.approx.f32", {ONE}, 0x3F576AA4, 0},
    {"div.approx.f32", {ONE, LARGEST}, 0, 0},

    {"cvt.s64.s8", {0x180}, NEGATIVE(128), 0},
    {"cvt.sat.u8.s32", {NEGATIVE(5)}, 0, 0},
    {"cvt.rni.s32.f32", {0x40200000}, 2, 0},
    {"cvt.rmi.s32.f32", {0x80000001}, UINT64_MAX, 0},
    {"cvt.rzi.u32.f32", {INFINITE}, 0xFFFFFFFF, 0},
    {"cvt.rzi.s32.f32", {NOT_A_NUMBER}, 0, 0},
    {"cvt.rz.f32.u64", {UINT64_MAX}, 0x5F7FFFFF, 0},
    {"cvt.rn.f16.f32", {0x477FF000}, 0x7C00, 0},
    {"cvt.rn.f16x2.f32", {ONE, TWO}, 0x3C004000, 0},
    {"cvt.f64.f32", {1}, 0x36A0000000000000, 0},
    {"cvt.ftz.rpi.f32.f32", {1}, 0, 0},
};

static Example compute(const char *mnemonic, const uint64_t sources[4]) {
    uint64_t in[4][LANES];
    uint64_t out[2][LANES] = {{0}};
    for (int i = 0; i < 4; i++)
        for (int lane = 0; lane < LANES; lane++) in[i][lane] = sources[i];
    Arithmetic op;
    ck_assert_msg(arithmetic_decode(mnemonic, &op), "%s is unknown", mnemonic);
    op.compute(&op, &(Rows){{out[0], out[1]}, {in[0], in[1], in[2], in[3]}});
    return (Example){.result = out[0][LANES - 1], .second = out[1][LANES - 1]};
}

START_TEST(gives_the_documented_value) {
    const Example *expected = &EXAMPLES[_i];
    Example got = compute(expected->mnemonic, expected->sources);
    ck_assert_msg(got.result == expected->result && got.second == expected->second,
                  "%s gave %lx and %lx", expected->mnemonic, got.result, got.second);
}
END_TEST

START_TEST(a_borrow_passes_from_sub_to_subc) {
    uint64_t borrowed = compute("sub.cc.u32", (uint64_t[4]){0, 1}).second;
    uint64_t clear = compute("sub.cc.u32", (uint64_t[4]){1, 1}).second;
    ck_assert_uint_eq(compute("subc.u32", (uint64_t[4]){5, 2, borrowed}).result, 2);
    ck_assert_uint_eq(compute("subc.u32", (uint64_t[4]){5, 2, clear}).result, 3);
}
END_TEST

START_TEST(describes_its_operands) {
    Arithmetic op;
    ck_assert(arithmetic_decode("slct.f64.f32", &op));
    ck_assert(op.sources == 3 && op.float_bits[0] == 64 && op.float_bits[2] == 32);
    ck_assert(arithmetic_decode("madc.lo.cc.u32", &op));
    ck_assert(op.sources == 3 && op.reads_carry && op.writes_carry && op.float_bits[0] == 0);
}
END_TEST

static const char *const UNKNOWN[] = {
    "",
    ".",
    "add",
    "add.",
    "add..s32",
    "add.s32.s32",
    "add.rn.s32",
    "mul.s32",
    "add.rn.rz.f32",
    "add.f32.banana",
    "cvt.f32.s32",
    "setp.ltu.s32",
    "ld.u32",
    "add.f32|f64",
    "add.a.b.c.d.e.f.g.h.i.s32",
};

START_TEST(refuses_what_it_does_not_know) {
    Arithmetic op;
    ck_assert_msg(!arithmetic_decode(UNKNOWN[_i], &op), "'%s' was accepted", UNKNOWN[_i]);
}
END_TEST

int main(void) {
    TCase *tests = tcase_create("semantics");
    tcase_add_loop_test(tests, gives_the_documented_value, 0, COUNT(EXAMPLES));
    tcase_add_test(tests, a_borrow_passes_from_sub_to_subc);
    tcase_add_test(tests, describes_its_operands);
    tcase_add_loop_test(tests, refuses_what_it_does_not_know, 0, COUNT(UNKNOWN));
    return run_suite("arithmetic", tests);
}
