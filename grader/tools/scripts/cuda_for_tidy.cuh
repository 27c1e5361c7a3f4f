// As much of CUDA as the labs use, declared for clang-tidy, which cannot read CUDA 13's headers.
#ifndef CUDA_FOR_TIDY_CUH
#define CUDA_FOR_TIDY_CUH

#include <__clang_cuda_builtin_vars.h>
#include <stdlib.h>

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) alignas(bytes)

struct dim3 {
    unsigned x, y, z;
    dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1);
};

#define VECTORS(name, T) \
    struct name##2 {     \
        T x, y;          \
    };                   \
    struct name##4 {     \
        T x, y, z, w;    \
    };                   \
    __device__ name##4 make_##name##4(T, T, T, T)
VECTORS(int, int);
VECTORS(uint, unsigned);
VECTORS(float, float);
VECTORS(double, double);

enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
enum cudaDeviceAttr { cudaDevAttrMultiProcessorCount, cudaDevAttrMaxThreadsPerMultiProcessor };
struct cudaDeviceProp {
    int multiProcessorCount, maxThreadsPerMultiProcessor;
};
int cudaConfigureCall(dim3 grid, dim3 block, size_t shared = 0, void *stream = nullptr);

// nvcc checks the arguments, so any will do here.
int cudaDeviceGetAttribute(...);
int cudaDeviceSynchronize(...);
int cudaFree(...);
int cudaGetDevice(...);
int cudaGetDeviceProperties(...);
int cudaGetSymbolAddress(...);
int cudaMalloc(...);
int cudaMemcpy(...);
int cudaMemcpyAsync(...);
int cudaMemcpyToSymbol(...);
int cudaMemset(...);
int cudaMemsetAsync(...);
int cudaOccupancyMaxActiveBlocksPerMultiprocessor(...);

#define MEMORY_CALL(name)             \
    template <class T, class... Rest> \
    __device__ T name(const volatile T *, Rest...)
MEMORY_CALL(atomicAdd);
MEMORY_CALL(atomicCAS);
MEMORY_CALL(atomicExch);
MEMORY_CALL(atomicInc);
MEMORY_CALL(atomicMin);
MEMORY_CALL(__ldcg);
MEMORY_CALL(__ldcs);
MEMORY_CALL(__ldg);

#define WARP_CALL(name)               \
    template <class T, class... Rest> \
    __device__ T name(unsigned, T, Rest...)
__device__ unsigned __activemask();
WARP_CALL(__ballot_sync);
WARP_CALL(__reduce_add_sync);
WARP_CALL(__shfl_down_sync);
WARP_CALL(__shfl_sync);
WARP_CALL(__shfl_xor_sync);

template <class A, class B>
__host__ __device__ auto min(A a, B b) -> decltype(a + b);
template <class A, class B>
__host__ __device__ auto max(A a, B b) -> decltype(a + b);
__device__ long long __double_as_longlong(double);
__device__ double __longlong_as_double(long long);
__device__ void __syncwarp(unsigned mask = ~0U);
__device__ void __threadfence();
__device__ void __threadfence_block();

#endif
