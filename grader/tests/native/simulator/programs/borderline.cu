// Kernels at the edge of a check. The argument picks one.
#include <cstdio>
#include <string>

struct List {
    int length, items[7];
};

struct __align__(16) Point {
    double x, y, z;
};

__global__ void short_list(List *out) {
    List list;
    list.length = threadIdx.x % 7;
    for (int i = 0; i < list.length; i++) list.items[i] = i;
    out[threadIdx.x] = list;
}

__global__ void padded(Point *out) {
    __shared__ Point points[32];
    Point &mine = points[threadIdx.x];
    mine.x = mine.y = mine.z = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = points[31 - threadIdx.x];
}

__global__ void unset_member(const Point *in, double *out) {
    Point point = in[threadIdx.x];
    out[threadIdx.x] = point.x + point.y;
}

__global__ void unset_slot(double *out) {
    __shared__ double slots[32];
    if (threadIdx.x > 0) slots[threadIdx.x] = 1;
    __syncthreads();
    out[threadIdx.x] = slots[31 - threadIdx.x];
}

__global__ void one_past(int *out, int bin) {
    int bins[10] = {};
    bins[bin]++;
    for (int i = 0; i < 10; i++) out[i] = bins[i];
}

__global__ void swap_once(int *sum) {
    int old = *sum;
    atomicCAS(sum, old, old + 1);
}

__global__ void stars() {
    printf("[%*d] [%*d] [%.*f] [%-*.*s] [%05.f] %d", 4, 7, -3, 8, 2, 0.5, 3, 2, "abc", 9.0, 99);
}

int main(int, char **arguments) {
    std::string name = arguments[1];
    char result[1024];
    void *zeroed, *unwritten;
    cudaMalloc(&zeroed, sizeof result);
    cudaMalloc(&unwritten, sizeof result);
    cudaMemset(zeroed, 0, sizeof result);
    if (name == "short-list") short_list<<<1, 32>>>((List *)zeroed);
    if (name == "padded") padded<<<1, 32>>>((Point *)zeroed);
    if (name == "unset-member") unset_member<<<1, 32>>>((Point *)unwritten, (double *)zeroed);
    if (name == "unset-slot") unset_slot<<<1, 32>>>((double *)zeroed);
    if (name == "last-bin") one_past<<<1, 1>>>((int *)zeroed, 9);
    if (name == "one-past") one_past<<<1, 1>>>((int *)zeroed, 10);
    if (name == "swap-once") swap_once<<<2, 1>>>((int *)zeroed);
    if (name == "stars") stars<<<1, 1>>>();
    cudaMemcpy(result, zeroed, sizeof result, cudaMemcpyDeviceToHost);
}
