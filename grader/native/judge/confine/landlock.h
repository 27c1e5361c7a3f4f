// Landlock (Linux 5.13 and later): a process lists the files it needs and loses all the others.
#pragma once

#include <stdbool.h>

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
