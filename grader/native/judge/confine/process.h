// What a process gives up before it runs untrusted input. Each returns false with errno set.
#pragma once

#include <stdbool.h>

#include "judge/confine/confine.h"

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
