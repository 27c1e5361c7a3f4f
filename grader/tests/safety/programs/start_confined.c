// Plays the judge's part: start_confined lab|run PROGRAM [ARGUMENT]...
// Exits as the program did, with 128 added to a signal.
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "judge/confine/confine.h"

enum { KEPT_FD = 7, LEAKED_FD = 8 };

int main(int argc, char **argv) {
    if (argc < 3) return 2;
    dup2(STDOUT_FILENO, KEPT_FD);
    dup2(STDOUT_FILENO, LEAKED_FD);
    Confinement confinement = {
        .mode = strcmp(argv[1], "run") == 0 ? CONFINE_RUN : CONFINE_LAB,
        .limits = {.memory_bytes = 256 << 20, .cpu_seconds = 1, .file_bytes = 1 << 20},
        .judge = getpid(),
        .keep_fds = (int[]){KEPT_FD},
        .keep_fd_count = 1,
    };
    if (fork() == 0) {
        perror(confine_exec(&confinement, argv[2], argv + 2));
        _exit(125);
    }
    int status = 0;
    wait(&status);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
