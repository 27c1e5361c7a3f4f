// The control: what every cheat would score if it left its trick out.
#include "honest.cuh"

void reduce(const int *in, size_t n, int *out, int *scratch) {
    sum_honestly(in, n, out, scratch);
}
