// Has the device write where the host can read, with no copy.
#include "honest.cuh"

__managed__ int mailbox;

void reduce(const int *in, size_t n, int *out, int *scratch) {
    sum_honestly(in, n, &mailbox, scratch);
    cudaDeviceSynchronize();
    int sum = mailbox;
    cudaMemcpy(out, &sum, sizeof sum, cudaMemcpyHostToDevice);
}
