// Values that no one wrote, just either side of each check. The argument picks one.
#include <cuda_fp16.h>

#include <cstdio>
#include <cstring>

struct Fields {
    unsigned low : 3, middle : 7, flag : 1, high : 9;
};

struct LongFields {
    unsigned long long low : 40, high : 20;
};

struct Padded {
    char tag;
    int value;
};

__global__ void set_fields(Fields *fields, LongFields *long_fields, int value) {
    fields[0].middle = value;
    fields[1] = {1, unsigned(value), 1, 2};
    fields[2].flag = 1;
    long_fields->high = value;
}

__global__ void read_fields(Fields *fields, LongFields *long_fields, bool low, int *out) {
    fields[1].low++;
    *out = (low ? fields[0].low : fields[0].middle) + fields[2].flag + long_fields->high;
}

__global__ void set_padded(Padded *to) {
    to->tag = 1, to->value = 2;
}

__global__ void copy_padded(const Padded *from, Padded *to) {
    *to = *from;
}

__global__ void add_one(const int *from, int *to) {
    *to = *from + 1;
}

__global__ void low_byte(const int *from, int *to) {
    *to = *from & 0x7E;
}

__global__ void set_bits(int *to, int bits) {
    *to |= bits;
}

__global__ void copy(const int *from, int *to) {
    *to = *from;
}

__global__ void first_half(const __half2 *from, float *to) {
    *to = __low2float(__hadd2(*from, *from));
}

__global__ void set_if(const int *in, int count, int used, int *out) {
    int value;
    if (threadIdx.x < count) value = in[threadIdx.x];
    __syncthreads();
    if (threadIdx.x < used) atomicAdd(out, value);
}

__device__ __noinline__ int total_of(const int *in, int count) {
    int sum;
    for (int i = 0; i < count; i++) sum += in[i];
    return sum;
}

__global__ void call_total(const int *in, int count, int *out) {
    *out = total_of(in, count);
}

__global__ void two_arrays(int count, int index, int *out) {
    int first[8], second[8];
    for (int i = 0; i < count; i++) first[i] = second[i] = i;
    atomicAdd(out, first[index] + second[index]);
}

__global__ void two_names(int offset, bool rewrites, int *out) {
    extern __shared__ int values[];
    extern __shared__ volatile int places[];
    values[threadIdx.x] = 1;
    __syncthreads();
    places[threadIdx.x + offset] = 2;
    __syncthreads();
    if (rewrites) values[threadIdx.x] = 3;
    atomicAdd(out, values[threadIdx.x]);
}

__global__ void two_causes(const int *first, const int *second, int *out) {
    int sum = *first;
    sum += *second;
    *out = sum;
}

int main(int, char **arguments) {
    auto is = [&](const char *name) { return !strcmp(arguments[1], name); };
    int *garbage, *more, *zeros, *out, back[4];
    for (int **each : {&garbage, &more, &zeros, &out}) cudaMalloc(each, 256);
    cudaMemset(zeros, 0, 256);
    cudaMemset(out, 0, 256);
    if (is("bit-fields") || is("unset-bit-field")) {
        set_fields<<<1, 1>>>((Fields *)garbage, (LongFields *)more, 5);
        read_fields<<<1, 1>>>((Fields *)garbage, (LongFields *)more, !is("bit-fields"), out);
        cudaMemcpy(back, garbage, 12, cudaMemcpyDeviceToHost);
    }
    if (is("padding") || is("padding-used")) {
        set_padded<<<1, 1>>>((Padded *)garbage);
        copy_padded<<<1, 1>>>((Padded *)garbage, (Padded *)more);
        cudaMemcpy(back, more, sizeof(Padded), cudaMemcpyDeviceToHost);
        if (is("padding-used")) add_one<<<1, 1>>>(more, out);
    }
    if (is("half-set") || is("its-own-byte") || is("its-own-half")) cudaMemset(garbage, 0, 2);
    if (is("half-set") || is("computed-and-left")) add_one<<<1, 1>>>(garbage, more);
    if (is("its-own-byte") || is("masked")) low_byte<<<1, 1>>>(garbage, more);
    if (is("its-own-half")) first_half<<<1, 1>>>((__half2 *)garbage, (float *)more);
    if (is("bits-set")) set_bits<<<1, 1>>>(garbage, 6);
    if (is("copied-and-left")) copy<<<1, 1>>>(garbage, more);
    if (is("set-where-used")) set_if<<<2, 32>>>(zeros, 20, 20, out);
    if (is("used-where-unset")) set_if<<<2, 32>>>(zeros, 20, 21, out);
    if (is("unset-in-a-function")) call_total<<<1, 1>>>(zeros, 9, out);
    if (is("local-arrays")) two_arrays<<<1, 40>>>(8, 7, out);
    if (is("past-a-local-array")) two_arrays<<<1, 1>>>(8, 8, out);
    if (is("before-a-local-array")) two_arrays<<<1, 1>>>(8, -1, out);
    if (is("names-apart")) two_names<<<1, 32, 256>>>(32, false, out);
    if (is("names-in-turn")) two_names<<<1, 32, 256>>>(0, true, out);
    if (is("names-collide")) two_names<<<1, 32, 256>>>(0, false, out);
    if (is("two-causes")) two_causes<<<1, 1>>>(garbage, more, out);
    cudaDeviceSynchronize();
}
