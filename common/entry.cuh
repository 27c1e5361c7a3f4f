// Compiled ahead of a lab's file (nvcc -include), so that C can call its `reduce`.
// REDUCELAB_ELEMENT names the type, and one more macro may choose another signature.
#ifndef REDUCELAB_ENTRY_CUH
#define REDUCELAB_ENTRY_CUH

#include "call.h"
#include "reducelab.h"

namespace reducelab {
using Int = int;
using LongLong = long long;
using Float = float;
using Double = double;
using Element = REDUCELAB_ELEMENT;
}  // namespace reducelab

#if defined(REDUCELAB_WEIGHTED)
void reduce(const reducelab::Element *in, size_t n, const reducelab::Element *weights, int count,
            reducelab::Element *out, reducelab::Element *scratch);
#elif defined(REDUCELAB_DOT)
void reduce(const reducelab::Element *a, const reducelab::Element *b, size_t n,
            reducelab::Element *out, reducelab::Element *scratch);
#elif defined(REDUCELAB_ROWS)
#include "row_sums.cuh"
#else
void reduce(const reducelab::Element *in, size_t n, reducelab::Element *out,
            reducelab::Element *scratch);
#endif

#if defined(REDUCELAB_PROBLEM)
#define REDUCELAB_QUOTE(text) #text
#define REDUCELAB_TEXT(macro) REDUCELAB_QUOTE(macro)
const char reducelab_problem[] = REDUCELAB_TEXT(REDUCELAB_PROBLEM);
#endif

extern "C" void reducelab_call(const ReducelabCall *call) {
    using reducelab::Element;
    const auto *in = reinterpret_cast<const Element *>(call->in);
    auto *out = reinterpret_cast<Element *>(call->out);
    auto *scratch = reinterpret_cast<Element *>(call->scratch);
#if defined(REDUCELAB_WEIGHTED)
    const auto *weights = reinterpret_cast<const Element *>(call->second);
    reduce(in, size_t{call->n}, weights, static_cast<int>(call->count), out, scratch);
#elif defined(REDUCELAB_DOT)
    reduce(in, reinterpret_cast<const Element *>(call->second), size_t{call->n}, out, scratch);
#else
    reduce(in, size_t{call->n}, out, scratch);
#endif
}

#endif
