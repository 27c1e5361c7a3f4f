// The guards that a process takes on before it runs untrusted input.
#pragma once

#include <linux/filter.h>
#include <linux/seccomp.h>

#include "judge/confine/confine.h"

// process.c: what it gives up. Each returns false with errno set.
bool process_set_limits(const ResourceLimits *limits);
// Marks every descriptor above standard error close-on-exec, except those given.
bool process_keep_only(const int *fds, size_t count);
bool process_drop_capabilities(void);
bool process_forbid_new_privileges(void);
// Call it after any change of user, which would cancel it.
bool process_die_with(pid_t parent);

// A user ID with no account, which differs between processes that run at the same time, so that
// one student's job cannot read another's. Only root can become it.
uid_t process_unprivileged_user(void);
bool process_become(uid_t user);

// Landlock (Linux 5.13 and later): a process lists the files it needs and loses all the others.
typedef enum { ACCESS_READ, ACCESS_READ_WRITE } FileAccess;  // reading includes executing

typedef struct {
    int fd, version;
} Ruleset;

// The version of the kernel's interface, or 0 if it has none.
int landlock_version(void);

// Each returns false with errno set.
bool landlock_begin(Ruleset *rules);
// Allows a file, or a folder with all that is under it. A path that cannot be found is skipped.
bool landlock_allow(const Ruleset *rules, const char *path, FileAccess access);
bool landlock_enforce(const Ruleset *rules);

// Builds a seccomp filter from rules. The first rule that matches a system call decides it.
enum { FILTER_CAPACITY = 512 };

typedef struct {
    struct sock_filter code[FILTER_CAPACITY];
    size_t length;  // counts past the capacity, which then fails the installation
} Filter;

// Holds when (argument & mask) == value, over all 64 bits.
typedef struct {
    unsigned argument;
    uint64_t mask, value;
} Condition;

#define FILTER_ALLOW SECCOMP_RET_ALLOW
#define FILTER_BLOCK SECCOMP_RET_TRAP
#define FILTER_FAIL_WITH(error) (SECCOMP_RET_ERRNO | (error))

// Whether the kernel has seccomp filters, and this file knows the architecture.
bool filter_available(void);

void filter_begin(Filter *filter);
void filter_rule(Filter *filter, int call, uint32_t action);
void filter_rule_if(Filter *filter, int call, const Condition *all_of, size_t count,
                    uint32_t action);
bool filter_install(Filter *filter, uint32_t default_action);

// Which system calls a submission may make.
// The filter must let through the one exec that starts the submission, and no later one. So it
// demands this random number in an argument that execveat ignores. Exec then wipes it from memory.
typedef uint64_t ExecKey;

bool system_calls_restrict(ConfineMode mode, ExecKey key);
