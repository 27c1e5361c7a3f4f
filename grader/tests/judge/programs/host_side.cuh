// A kernel in a header, whose name a host function in host_side.cu shares.
__global__ void fold(const int *values, int *totals) {
    totals[0] = values[blockIdx.x];
}
