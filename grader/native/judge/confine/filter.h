// Builds a seccomp filter from rules. The first rule that matches a system call decides it.
#pragma once

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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
