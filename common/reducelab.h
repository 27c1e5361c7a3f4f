// Included by every lab. Unless its lesson says otherwise, a lab defines
//
//     void reduce(const T *in, size_t n, T *out, T *scratch);
//
// with the lab's type written out for T. It leaves the reduction of in[0] to in[n - 1] in *out.
//
// - Every pointer is device memory, aligned as cudaMalloc aligns. `in` is read-only.
// - n is at most 2^30, and is tried up to there with or without a GPU. It may be 0, and then the
//   answer is the operation's identity.
// - *out and the n + 4096 elements of `scratch` hold garbage on entry.
// - `reduce` is called many times in one process, and __device__ variables last between calls.
// - Host code may launch, memset, copy to or within the device, allocate, synchronise, query the
//   device and print. The whole reduction runs on the device, so a copy back to the host returns
//   garbage. If the answer does not depend on that copy, it is only a warning.
#ifndef REDUCELAB_H
#define REDUCELAB_H

#include <float.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#endif
