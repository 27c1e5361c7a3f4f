#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "judge/confine/guards.h"

// The kernel's interface, the same on every architecture. It is spelt out here because the
// machine that builds the judge may have older headers than the one that runs it.
enum { CREATE_RULESET = 444, ADD_RULE = 445, RESTRICT_SELF = 446 };
enum { ASK_VERSION = 1, RULE_PATH_BENEATH = 1 };
enum {
    EXECUTE = 1 << 0,
    WRITE_FILE = 1 << 1,
    READ_FILE = 1 << 2,
    READ_FOLDER = 1 << 3,
    MAKE_DEVICES = 1 << 6 | 1 << 11,
    VERSION_1_RIGHTS = (1 << 13) - 1,
    MOVE = 1 << 13,      // since version 2
    TRUNCATE = 1 << 14,  // since version 3
    FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE,
};

typedef struct __attribute__((packed)) {
    uint64_t rights;
    int32_t fd;
} PathRule;

static uint64_t known_rights(int version) {
    return VERSION_1_RIGHTS | (version >= 2 ? MOVE : 0) | (version >= 3 ? TRUNCATE : 0);
}

int landlock_version(void) {
    long version = syscall(CREATE_RULESET, NULL, 0UL, ASK_VERSION);
    return version > 0 ? (int)version : 0;
}

bool landlock_begin(Ruleset *rules) {
    rules->version = landlock_version();
    uint64_t denied_unless_allowed = known_rights(rules->version);
    rules->fd = (int)syscall(CREATE_RULESET, &denied_unless_allowed, sizeof(uint64_t), 0);
    return rules->fd >= 0;
}

bool landlock_allow(const Ruleset *rules, const char *path, FileAccess access) {
    PathRule rule = {EXECUTE | READ_FILE | READ_FOLDER, open(path, O_PATH | O_CLOEXEC)};
    if (rule.fd < 0) return true;
    if (access == ACCESS_READ_WRITE) rule.rights = known_rights(rules->version) & ~MAKE_DEVICES;
    struct stat status;
    if (fstat(rule.fd, &status) != 0 || !S_ISDIR(status.st_mode)) rule.rights &= FILE_RIGHTS;
    bool added = syscall(ADD_RULE, rules->fd, RULE_PATH_BENEATH, &rule, 0) == 0;
    close(rule.fd);
    return added;
}

bool landlock_enforce(const Ruleset *rules) {
    bool enforced = syscall(RESTRICT_SELF, rules->fd, 0) == 0;
    close(rules->fd);
    return enforced;
}
