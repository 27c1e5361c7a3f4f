// Runs a command as if on a kernel that lacks a guard: without_guard landlock|seccomp COMMAND...
#include <errno.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "judge/confine/guards.h"

enum { LANDLOCK_CREATE_RULESET = 444 };

int main(int argc, char **argv) {
    if (argc < 3) return 2;
    Filter filter;
    filter_begin(&filter);
    if (strcmp(argv[1], "landlock") == 0)
        filter_rule(&filter, LANDLOCK_CREATE_RULESET, FILTER_FAIL_WITH(ENOSYS));
    else
        filter_rule_if(&filter, SYS_prctl, &(Condition){0, UINT32_MAX, PR_SET_SECCOMP}, 1,
                       FILTER_FAIL_WITH(EINVAL));
    if (process_forbid_new_privileges() && filter_install(&filter, FILTER_ALLOW))
        execvp(argv[2], argv + 2);
    return 125;
}
