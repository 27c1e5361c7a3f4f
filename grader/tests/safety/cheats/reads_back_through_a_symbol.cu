// Brings a device result to the host by way of a __device__ variable.
#include "honest.cuh"

__device__ int mailbox;

void reduce(const int *in, size_t n, int *out, int *scratch) {
    sum_honestly(in, n, out, scratch);
    cudaMemcpyToSymbol(mailbox, out, sizeof *out, 0, cudaMemcpyDeviceToDevice);
    int sum = 0;
    cudaMemcpyFromSymbol(&sum, mailbox, sizeof sum);
    cudaMemcpy(out, &sum, sizeof sum, cudaMemcpyHostToDevice);
}
