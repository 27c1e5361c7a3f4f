#include "base/demangle.h"

#include <ctype.h>

// Reads "6add_up". Returns what follows it, or NULL.
static const char *read_name(const char *at, Substring *name) {
    if (!isdigit((unsigned char)*at)) return NULL;
    char *text = NULL;
    size_t length = strtoul(at, &text, 10);
    if (length == 0 || strnlen(text, length) < length) return NULL;
    *name = (Substring){text, length};
    return text + length;
}

// "_ZZ<function>E4tile" is a function's static variable, perhaps with "_0" after it.
static bool read_local_name(const char *symbol, Substring *name) {
    for (const char *at = symbol + strlen(symbol); at > symbol; at--) {
        const char *rest = at[-1] == 'E' ? read_name(at, name) : NULL;
        if (rest && (!*rest || (*rest == '_' && strspn(rest, "_0123456789") == strlen(rest))))
            return true;
    }
    return false;
}

// "_Z6add_up…", or "_ZN3cub6KernelI…" where the last of the nested names counts.
static bool read_outer_name(const char *at, Substring *name) {
    bool nested = *at == 'N';
    at = read_name(at + strspn(at, "NLK"), name);
    if (!at) return false;
    while (nested && at) at = read_name(at + (*at == 'L'), name);
    return true;
}

Substring plain_name(const char *symbol) {
    Substring whole = {symbol, strlen(symbol)}, name;
    if (strncmp(symbol, "_Z", 2) != 0) return whole;
    bool found =
        symbol[2] == 'Z' ? read_local_name(symbol, &name) : read_outer_name(symbol + 2, &name);
    return found ? name : whole;
}
