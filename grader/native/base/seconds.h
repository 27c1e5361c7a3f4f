// Reading a clock.
#pragma once

#include <time.h>

// 0 if the clock cannot be read.
static inline double seconds_on(clockid_t clock) {
    struct timespec time;
    return clock_gettime(clock, &time) ? 0 : (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}
