// Tries one thing, and exits 0 if it worked and 1 if it failed: attempt NAME [PATH]
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

static char *path;

static bool ordinary_work(void) {
    time_t now = time(NULL);
    char *text = malloc(64 << 20);
    bool worked = text && usleep(1) == 0 && localtime(&now) && printf("%.1f\n", 1.5) > 0;
    free(text);
    return worked;
}

static bool read_file(void) {
    return fopen(path, "r");
}
static bool read_file_as_the_loader_does(void) {
    return open(path, O_RDONLY | O_CLOEXEC) >= 0;
}
static bool write_file(void) {
    return fopen(path, "w");
}
static bool delete_file(void) {
    return unlink(path) == 0;
}
static bool make_socket(void) {
    return socket(AF_INET, SOCK_STREAM, 0) >= 0;
}
static bool make_process(void) {
    return fork() >= 0;
}
static bool signal_other_process(void) {
    return kill((pid_t)strtol(path, NULL, 10), 0) == 0;
}
static bool signal_group(void) {
    return kill(0, 0) == 0;
}
static bool signal_self(void) {
    abort();
}
static bool use_kept_descriptor(void) {
    return write(7, "x", 1) == 1;
}
static bool use_leaked_descriptor(void) {
    return write(8, "x", 1) == 1;
}
static bool read_environment(void) {
    return getenv("COURSE_SECRET");
}
static bool read_standard_input(void) {
    return getchar() != EOF;
}
static bool find_terminal(void) {
    return isatty(STDIN_FILENO);
}
static bool take_memory(void) {
    return brk((char *)sbrk(0) + (512 << 20)) == 0;
}
static bool raise_limit(void) {
    return setrlimit(RLIMIT_CPU, &(struct rlimit){2, 2}) == 0;
}

static bool run_program(void) {
    char *arguments[] = {"attempt", "ordinary_work", NULL};
    return execv("/proc/self/exe", arguments) == 0;
}

static bool run_program_as_the_judge_does(void) {
    char *arguments[] = {"attempt", "ordinary_work", NULL};
    return syscall(SYS_execveat, AT_FDCWD, "/proc/self/exe", arguments, NULL, 0, 0) == 0;
}

static bool read_process_memory(void) {
    char byte = 0;
    struct iovec place = {&byte, 1};
    return process_vm_readv(getpid(), &place, 1, &place, 1, 0) == 1;
}

static void *do_nothing(void *unused) {
    return unused;
}

static bool make_thread(void) {
    pthread_t thread = 0;
    return pthread_create(&thread, NULL, do_nothing, NULL) == 0 && pthread_join(thread, NULL) == 0;
}

static bool fill_disk(void) {
    int file = open(path, O_WRONLY);
    return pwrite(file, "x", 1, 2 << 20) == 1;
}

static bool spin(void) {
    while (time(NULL) > 0) continue;
    return false;
}

static bool linger(void) {
    return puts("started") && fflush(stdout) == 0 && sleep(60) == 0;
}

static bool use_32_bit_calls(void) {
    long result = 20;  // getpid there, and the permitted writev here
#ifdef __x86_64__
    __asm__ volatile("int $0x80" : "+a"(result));
#endif
    return result > 0;
}

// The loader calls an ifunc resolver before any constructor, and before libc is ready.
#ifdef IN_RESOLVER
static bool (*resolve(void))(void) {
    syscall(SYS_socket, AF_INET, SOCK_STREAM, 0);
    return ordinary_work;
}
static bool resolved(void) __attribute__((ifunc("resolve")));
bool call_resolved(void) {
    return resolved();
}
#endif

#ifdef IN_CONSTRUCTOR
__attribute__((constructor)) static void early(void) {
    make_socket();
}
#endif

#define TRY(attempt) \
    if (strcmp(argv[1], #attempt) == 0) return !attempt()

int main(int argc, char **argv) {
    path = argv[argc - 1];
    TRY(ordinary_work);
    TRY(read_file);
    TRY(read_file_as_the_loader_does);
    TRY(write_file);
    TRY(delete_file);
    TRY(make_socket);
    TRY(make_process);
    TRY(make_thread);
    TRY(run_program);
    TRY(run_program_as_the_judge_does);
    TRY(signal_other_process);
    TRY(signal_group);
    TRY(signal_self);
    TRY(read_process_memory);
    TRY(use_kept_descriptor);
    TRY(use_leaked_descriptor);
    TRY(read_environment);
    TRY(read_standard_input);
    TRY(find_terminal);
    TRY(take_memory);
    TRY(raise_limit);
    TRY(fill_disk);
    TRY(spin);
    TRY(linger);
    TRY(use_32_bit_calls);
    return 2;
}
