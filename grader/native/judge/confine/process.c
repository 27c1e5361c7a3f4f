#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "judge/confine/guards.h"

// Above the accounts that systems hand out, and inside the 65,536 IDs that a container maps.
enum { FIRST_SPARE_USER = 60600, SPARE_USERS = 4096 };

// A limit that is already tighter stays, since only root may raise one.
static bool lower_limit(int resource, rlim_t soft, rlim_t hard) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0) return false;
    if (hard < limit.rlim_max) limit.rlim_max = hard;
    limit.rlim_cur = soft < limit.rlim_max ? soft : limit.rlim_max;
    return setrlimit(resource, &limit) == 0;
}

bool process_set_limits(const ResourceLimits *limits) {
    uint64_t seconds = limits->cpu_seconds;
    uint64_t file = limits->file_bytes;
    uint64_t memory = limits->memory_bytes;
    return lower_limit(RLIMIT_CORE, 0, 0) &&
           (!seconds || lower_limit(RLIMIT_CPU, seconds, seconds + 1)) &&
           (!file || lower_limit(RLIMIT_FSIZE, file, file)) &&
           (!memory || lower_limit(RLIMIT_AS, memory, memory));
}

// For kernels before 5.11, which cannot mark a whole range.
static bool mark_each_descriptor(void) {
    DIR *folder = opendir("/proc/self/fd");
    if (!folder) return false;
    for (struct dirent *entry; (entry = readdir(folder));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd > STDERR_FILENO) fcntl(fd, F_SETFD, FD_CLOEXEC);
    }
    return closedir(folder) == 0;
}

bool process_keep_only(const int *fds, size_t count) {
    enum { CLOSE_RANGE_CALL = 436, ON_EXEC = 1 << 2 };  // older headers lack both
    if (syscall(CLOSE_RANGE_CALL, STDERR_FILENO + 1, ~0U, ON_EXEC) != 0 && !mark_each_descriptor())
        return false;
    for (size_t i = 0; i < count; i++)
        if (fcntl(fds[i], F_SETFD, 0) != 0) return false;
    return true;
}

bool process_drop_capabilities(void) {
    struct __user_cap_header_struct self = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{0}};
    return syscall(SYS_capset, &self, none) == 0;
}

bool process_forbid_new_privileges(void) {
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0;
}

bool process_die_with(pid_t parent) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0) != 0) return false;
    errno = ESRCH;
    return getppid() == parent;  // it may have gone before the request was made
}

uid_t process_unprivileged_user(void) {
    return FIRST_SPARE_USER + (uid_t)getpid() % SPARE_USERS;
}

bool process_become(uid_t user) {
    return setgroups(0, NULL) == 0 && setresgid(user, user, user) == 0 &&
           setresuid(user, user, user) == 0;
}
