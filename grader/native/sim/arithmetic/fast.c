#include "sim/arithmetic/fast.h"

bool host_has_wide_vectors(void) {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
    return false;
#endif
}

LaneLoop *fast_loop(const Mnemonic *mnemonic, bool wide) {
    const FastForm *const tables[] = {FAST_INTEGER_FORMS, FAST_COMPARE_FORMS, FAST_FLOAT_FORMS,
                                      FAST_HALF_FORMS, NULL};
    for (const FastForm *const *table = tables; *table; table++)
        for (const FastForm *form = *table; form->syntax; form++)
            if (mnemonic_matches(mnemonic, form->syntax)) return wide ? form->wide : form->portable;
    return NULL;
}
