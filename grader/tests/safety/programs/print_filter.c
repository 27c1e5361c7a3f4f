// Writes the filter that a submission would get, in place of installing it: print_filter lab|run
// With -DAS_AARCH64 and the folder aarch64/ on the include path, that is AArch64's filter.
#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "judge/confine/guards.h"

enum { OWN_PID = 4321, EXEC_KEY = 987654321 };

static int print(const struct sock_fprog *program) {
    return fwrite(program->filter, sizeof *program->filter, program->len, stdout) != program->len;
}

// The system's headers have been read by now, so only our own code is misled.
#ifdef AS_AARCH64
#undef __x86_64__
#define __aarch64__ 1
#endif
#define prctl(option, mode, program, ...) print(program)
#define getpid() OWN_PID

#include "judge/confine/filter.c"        // NOLINT(bugprone-suspicious-include)
#include "judge/confine/system_calls.c"  // NOLINT(bugprone-suspicious-include)

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    return !system_calls_restrict(strcmp(argv[1], "run") ? CONFINE_LAB : CONFINE_RUN, EXEC_KEY);
}
