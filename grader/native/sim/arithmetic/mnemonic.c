#include "sim/arithmetic/mnemonic.h"

bool mnemonic_split(const char *text, Mnemonic *mnemonic) {
    *mnemonic = (Mnemonic){.name = {text, strcspn(text, ".")}};
    unsigned type_count = 0;
    for (const char *dot = text + mnemonic->name.length; *dot;) {
        if (mnemonic->suffix_count == MNEMONIC_MAX_SUFFIXES) return false;
        Substring suffix = {dot + 1, strcspn(dot + 1, ".")};
        const Type *type = suffix_type(suffix);
        if (type) {
            mnemonic->types[type_count++] = *type;
            mnemonic->type_positions |= 1U << mnemonic->suffix_count;
        } else {
            suffix_apply(suffix, &mnemonic->modifiers);
        }
        mnemonic->suffixes[mnemonic->suffix_count++] = suffix;
        dot = suffix.text + suffix.length;
    }
    return true;
}

static bool group_contains(const char *group, Substring suffix) {
    for (const char *choice = group + (*group == '[');; choice++) {
        size_t length = strcspn(choice, "|] ");
        if (length == suffix.length && memcmp(choice, suffix.text, length) == 0) return true;
        choice += length;
        if (*choice != '|') return false;
    }
}

// Removes from `unmatched` one suffix that belongs to the group.
static bool take_suffix(const Mnemonic *mnemonic, const char *group, unsigned *unmatched) {
    unsigned types = *unmatched & mnemonic->type_positions;
    unsigned later_types = types & (types - 1);
    for (unsigned i = 0; i < mnemonic->suffix_count; i++) {
        bool is_eligible = (*unmatched & ~later_types) >> i & 1;
        if (is_eligible && group_contains(group, mnemonic->suffixes[i])) {
            *unmatched &= ~(1U << i);
            return true;
        }
    }
    return false;
}

bool mnemonic_matches(const Mnemonic *mnemonic, const char *syntax) {
    if (syntax[0] != mnemonic->name.text[0] || !group_contains(syntax, mnemonic->name))
        return false;
    unsigned unmatched = (1U << mnemonic->suffix_count) - 1;
    for (const char *space = strchr(syntax, ' '); space; space = strchr(space + 1, ' '))
        if (!take_suffix(mnemonic, space + 1, &unmatched) && space[1] != '[') return false;
    return unmatched == 0;
}
