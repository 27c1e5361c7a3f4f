#include <linux/audit.h>
#include <sys/prctl.h>

#include "judge/confine/guards.h"

#if defined(__x86_64__)
#define NATIVE_ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__) && !defined(__AARCH64EB__)
#define NATIVE_ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#define NATIVE_ARCHITECTURE 0
#endif

enum { X32_CALL_BIT = 0x40000000, CONDITION_LENGTH = 6 };

static void emit(Filter *filter, uint16_t code, uint32_t operand, size_t skip_if_true,
                 size_t skip_if_false) {
    if (filter->length < FILTER_CAPACITY)
        filter->code[filter->length] =
            (struct sock_filter){code, (uint8_t)skip_if_true, (uint8_t)skip_if_false, operand};
    filter->length++;
}

static void load(Filter *filter, size_t offset) {
    emit(filter, BPF_LD | BPF_W | BPF_ABS, (uint32_t)offset, 0, 0);
}

static void skip_unless_equal(Filter *filter, uint32_t value, size_t instructions) {
    emit(filter, BPF_JMP | BPF_JEQ | BPF_K, value, 0, instructions);
}

static void decide(Filter *filter, uint32_t action) {
    emit(filter, BPF_RET | BPF_K, action, 0, 0);
}

bool filter_available(void) {
    // A kernel that has filters gets as far as reading the program.
    return NATIVE_ARCHITECTURE && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, NULL, 0, 0) != 0 &&
           errno == EFAULT;
}

// The 32-bit and x32 entry points number their calls differently, so they are blocked outright.
void filter_begin(Filter *filter) {
    filter->length = 0;
    load(filter, offsetof(struct seccomp_data, arch));
    skip_unless_equal(filter, NATIVE_ARCHITECTURE, 2);
    load(filter, offsetof(struct seccomp_data, nr));
    emit(filter, BPF_JMP | BPF_JGE | BPF_K, X32_CALL_BIT, 0, 1);
    decide(filter, FILTER_BLOCK);
}

void filter_rule(Filter *filter, int call, uint32_t action) {
    skip_unless_equal(filter, (uint32_t)call, 1);
    decide(filter, action);
}

// A filter sees 32 bits at a time, low half first.
static void require(Filter *filter, const Condition *condition, size_t rule_end) {
    for (size_t half = 0; half < 2; half++) {
        load(filter, offsetof(struct seccomp_data, args) + 8UL * condition->argument + 4 * half);
        emit(filter, BPF_ALU | BPF_AND | BPF_K, (uint32_t)(condition->mask >> 32 * half), 0, 0);
        skip_unless_equal(filter, (uint32_t)(condition->value >> 32 * half),
                          rule_end - filter->length - 1);
    }
}

void filter_rule_if(Filter *filter, int call, const Condition *all_of, size_t count,
                    uint32_t action) {
    size_t body = count * CONDITION_LENGTH + 1;
    skip_unless_equal(filter, (uint32_t)call, body);
    size_t rule_end = filter->length + body;
    for (size_t i = 0; i < count; i++) require(filter, &all_of[i], rule_end);
    decide(filter, action);
    load(filter, offsetof(struct seccomp_data, nr));  // the next rule compares it
}

bool filter_install(Filter *filter, uint32_t default_action) {
    decide(filter, default_action);
    errno = E2BIG;
    if (filter->length > FILTER_CAPACITY) return false;
    struct sock_fprog program = {(unsigned short)filter->length, filter->code};
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program, 0, 0) == 0;
}
