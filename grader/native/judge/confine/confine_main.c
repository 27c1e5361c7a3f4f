// reducelab-confine: runs a trusted tool, such as the compiler, on untrusted input.
//
//   reducelab-confine --probe
//   reducelab-confine [--read PATH]... [--write PATH]... [--give-away FOLDER]
//                     [--memory BYTES] [--cpu SECONDS] [--file-size BYTES] -- PROGRAM [ARGUMENT]...
//
// --give-away hands FOLDER to an unprivileged user, and runs the program as that user.
#include <ftw.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "judge/confine/guards.h"

enum { EXIT_NOT_STARTED = 125, OPEN_FOLDERS = 16 };

typedef struct {
    bool has_landlock;
    Ruleset rules;
    ResourceLimits limits;
    const char *given_folder;
} Options;

static void require(bool succeeded, const char *step) {
    if (succeeded) return;
    fprintf(stderr, "reducelab-confine: %s: %s\n", step, strerror(errno));
    exit(EXIT_NOT_STARTED);
}

static void allow(const Options *options, const char *path, FileAccess access) {
    if (options->has_landlock) require(landlock_allow(&options->rules, path, access), path);
}

static uint64_t parse_number(const char *text) {
    char *end = NULL;
    uint64_t number = strtoull(text, &end, 10);
    errno = EINVAL;
    require(end != text && !*end, text);
    return number;
}

static void apply_option(Options *options, const char *name, const char *value) {
    if (!strcmp(name, "--read")) {
        allow(options, value, ACCESS_READ);
    } else if (!strcmp(name, "--write")) {
        allow(options, value, ACCESS_READ_WRITE);
    } else if (!strcmp(name, "--give-away")) {
        options->given_folder = value;
    } else if (!strcmp(name, "--memory")) {
        options->limits.memory_bytes = parse_number(value);
    } else if (!strcmp(name, "--cpu")) {
        options->limits.cpu_seconds = parse_number(value);
    } else {
        errno = EINVAL;
        require(!strcmp(name, "--file-size"), name);
        options->limits.file_bytes = parse_number(value);
    }
}

static int give_entry_away(const char *path, const struct stat *status, int type,
                           struct FTW *position) {
    (void)status, (void)type, (void)position;
    return lchown(path, process_unprivileged_user(), process_unprivileged_user());
}

static void give_away(const char *folder) {
    require(nftw(folder, give_entry_away, OPEN_FOLDERS, FTW_PHYS) == 0, folder);
    require(process_become(process_unprivileged_user()), "becoming an unprivileged user");
}

static bool forbid_network(void) {
    enum { CALL_IO_URING_SETUP = 425 };  // a ring can open sockets too
    Filter filter;
    filter_begin(&filter);
    filter_rule(&filter, SYS_socket, FILTER_FAIL_WITH(EACCES));
    filter_rule(&filter, CALL_IO_URING_SETUP, FILTER_FAIL_WITH(ENOSYS));
    return filter_install(&filter, FILTER_ALLOW);
}

static int probe(void) {
    printf("{\"seccomp\": %s, \"landlock\": %s}\n", filter_available() ? "true" : "false",
           landlock_version() > 0 ? "true" : "false");
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    if (argc == 2 && !strcmp(argv[1], "--probe")) return probe();
    pid_t parent = getppid();
    Options options = {.has_landlock = landlock_version() > 0};
    if (options.has_landlock) require(landlock_begin(&options.rules), "Landlock");
    int next = 1;
    for (; next + 1 < argc && strcmp(argv[next], "--") != 0; next += 2)
        apply_option(&options, argv[next], argv[next + 1]);
    errno = EINVAL;
    require(next + 1 < argc, "expected -- PROGRAM");

    if (options.given_folder) give_away(options.given_folder);
    require(process_forbid_new_privileges(), "no_new_privs");
    if (options.has_landlock) require(landlock_enforce(&options.rules), "Landlock");
    if (filter_available()) require(forbid_network(), "seccomp");
    require(process_die_with(parent), "following the grader");
    require(process_set_limits(&options.limits), "setting resource limits");
    execvp(argv[next + 1], argv + next + 1);
    require(false, argv[next + 1]);
}
