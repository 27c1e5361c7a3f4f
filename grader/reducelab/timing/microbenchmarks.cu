// The microbenchmarks of `reducelab calibrate`. Each is named after the one constant of the time
// model that it is most sensitive to. They are served like a lab's answer, so that they are timed in
// just the same way, and n says which one is wanted.
#include "reducelab.h"

constexpr size_t FIRST_N = size_t{1} << 28;
constexpr unsigned ALL_LANES = 0xffffffff;
constexpr int UNROLL = 32;
constexpr int MEGABYTE = 1 << 18;  // in ints

// Values come from arguments, and results have a use, so that the compiler must do all the work.
__device__ void keep(int value, int *out) {
    if (value == INT_MIN + 1) *out = value;
}

// One instruction, repeated. A Step turns a value into the next. `zero` is 0.
struct Scene {
    volatile int *shared;  // 1,024 zeros
    const int *in;
    int zero;
};

#define STEP(Name, Type, body)                                     \
    struct Name {                                                  \
        using Value = Type;                                        \
        static __device__ Type next(Type v, int k, Scene scene) {  \
            [[maybe_unused]] auto [shared, in, zero] = scene;      \
            [[maybe_unused]] unsigned lane = threadIdx.x % 32;     \
            body;                                                  \
            return v;                                              \
        }                                                          \
    }

__device__ int load_if(bool wanted, int otherwise, volatile int *from) {
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p ld.volatile.shared.u32 %0, [%2]; }"
                 : "+r"(otherwise)
                 : "r"(int{wanted}), "r"(unsigned(__cvta_generic_to_shared((int *)from))));
    return otherwise;
}

__device__ int multiprocessor_id() {
    int id;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
    return id;
}

__constant__ int ZEROS[64];

STEP(Float, float, v = v * v + 0.25f);
STEP(Double, double, v = v * v + 0.25);
STEP(Integer, int, v = __funnelshift_l(v, zero, v));
STEP(Multiply, int, v = v * v + zero);
STEP(Function, int, v = __popc(v));
STEP(State, int, v ^= multiprocessor_id());
STEP(Constant, int, v = ZEROS[v]);
STEP(Barrier, int, __syncthreads());
STEP(SharedChase, int, v = *(volatile int *)((volatile char *)shared + v));
STEP(SharedLoad, int, v = shared[lane + k]);
STEP(SharedStore, int, shared[lane + k] = v);
STEP(Conflict, int, v = shared[lane * 8 + k]);
STEP(IdleLoad, int, v = load_if(zero >> (k % 4) & 1, v, shared + k));
STEP(IdleChase, int, v = load_if(zero >> (k % 4) & 1, v, shared + k) * v);
STEP(Shuffle, int, v = __shfl_down_sync(ALL_LANES, v, 1));
STEP(SharedAtomic, int, atomicAdd((int *)shared + lane / 8 + k, v));
STEP(Spin, float, atomicAdd((float *)shared, v + 1));
STEP(SpreadSpin, float, atomicAdd((float *)shared + threadIdx.x, v + 1));
STEP(L1Chase, int, v = in[lane + (v & zero)]);
STEP(L1Lines, int, v ^= in[lane * 33 + k + (v & zero & (k ? 0 : ~0))]);
STEP(Fence, int, __threadfence());
#if __CUDA_ARCH__ >= 800
STEP(Redux, int, v = __reduce_add_sync(ALL_LANES, v));
#else
STEP(Redux, int, v = __shfl_down_sync(ALL_LANES, v, 1));
#endif

// One chain in one warp shows a latency. Several, in many warps, show an interval.
template <class Step, int CHAINS, int LENGTH = UNROLL>
__global__ void repeat(int rounds, const int *in, int zero, int *out) {
    __shared__ int shared[1024];
    for (unsigned i = threadIdx.x; i < 1024; i += blockDim.x) shared[i] = zero;
    __syncthreads();
    typename Step::Value values[CHAINS];
    for (int chain = 0; chain < CHAINS; chain++) values[chain] = zero * (threadIdx.x + chain);
#pragma unroll 1
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (int k = 0; k < LENGTH; k++)
            values[k % CHAINS] = Step::next(values[k % CHAINS], k, {shared, in + (round & zero), zero});
    }
    for (auto value : values) keep(int(value), out);
}

template <int LENGTH>
__global__ void straight(float value, int *out) {
    float other = value * threadIdx.x;
#pragma unroll
    for (int k = 0; k < LENGTH / 2; k++) value = value * value + 0.25f, other = other * other + 0.5f;
    keep(LENGTH ? int(value + other) : __float_as_int(value), out);
}

__device__ int fold(int value) {
    return value;
}

__device__ int fold(int4 value) {
    return value.x ^ value.y ^ value.z ^ value.w;
}

// The grid reads a stretch of memory, with LOADS loads in flight in each thread.
template <class Word, int LOADS, bool WAITS = false>
__global__ void stream(int rounds, const int *in, int *out) {
    const Word *next = (const Word *)in + blockIdx.x * blockDim.x * LOADS + threadIdx.x;
    int sum = 0;
#pragma unroll 1
    for (int round = 0; round < rounds; round++, next += gridDim.x * blockDim.x * LOADS) {
        Word words[LOADS];
        for (int k = 0; k < LOADS; k++) words[k] = next[k * blockDim.x];
        for (Word word : words) sum += fold(word);
        if (WAITS) sum += __syncthreads_or(sum == INT_MIN);
    }
    keep(sum, out);
}

// Each thread reads the same few words again and again, past L1.
template <int LOADS>
__global__ void reread(int rounds, const int *in, int *out) {
    const int4 *own = (const int4 *)in + blockIdx.x * blockDim.x * LOADS + threadIdx.x;
    int sum = 0;
#pragma unroll 1
    for (int round = 0; round < rounds; round++) {
        int4 words[LOADS];
        for (int k = 0; k < LOADS; k++)
            asm volatile("ld.relaxed.gpu.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                         : "=r"(words[k].x), "=r"(words[k].y), "=r"(words[k].z), "=r"(words[k].w)
                         : "l"(own + k * blockDim.x));
        for (int4 word : words) sum += fold(word);
    }
    keep(sum, out);
}

__global__ void copy(const int4 *from, int4 *to) {
    size_t i = blockIdx.x * blockDim.x * 2 + threadIdx.x;
    int4 first = from[i], second = from[i + blockDim.x];
    to[i] = first, to[i + blockDim.x] = second;
}

template <class Number, int LANES, bool WAITS>
__global__ void add_atomically(int rounds, Number *total) {
    Number value = 1;
#pragma unroll 1
    for (int round = 0; threadIdx.x % 32 < LANES && round < rounds; round++) {
        Number before = atomicAdd(total, value);
        if (WAITS) value = before;
    }
}

__global__ void load_and_add(const int *in, int *total) {
    int value = fold(((const int4 *)in)[blockIdx.x * blockDim.x + threadIdx.x]);
    if (threadIdx.x % 32 == 0) atomicAdd(total, value);
}

// Only a block's first warp has work.
template <int CHAINS>
__global__ void first_warp_works(int rounds, float value, int *out) {
    if (threadIdx.x >= 32) return;
    float values[CHAINS];
    for (int chain = 0; chain < CHAINS; chain++) values[chain] = value * (threadIdx.x + chain);
#pragma unroll 1
    for (int round = 0; round < rounds; round++)
#pragma unroll
        for (int k = 0; k < UNROLL; k++) values[k % CHAINS] = Float::next(values[k % CHAINS], k, {});
    for (float each : values) keep(int(each), out);
}

// Whole sums, which no constant is fitted to. They show how far the profile can be trusted.
enum class Tree { MODULO, FOLD, SHUFFLES, ATOMICS };

template <Tree TREE, class Word, int LOADS>
__global__ void sum(const int *in, size_t count, int *out) {
    __shared__ int sums[1024];
    unsigned t = threadIdx.x, size = blockDim.x;
    int own = 0;
    for (size_t i = blockIdx.x * size * LOADS + t; i < count; i += gridDim.x * size * LOADS)
        for (int k = 0; k < LOADS; k++) own += fold(((const Word *)in)[i + k * size]);
    if (TREE == Tree::SHUFFLES || TREE == Tree::ATOMICS) {
        for (int offset = 16; offset; offset /= 2) own += __shfl_down_sync(ALL_LANES, own, offset);
        if (TREE == Tree::ATOMICS && t % 32 == 0) atomicAdd(out, own);
        if (TREE == Tree::ATOMICS) return;
        if (t % 32 == 0) sums[t / 32] = own;
        size /= 32;
    } else {
        sums[t] = own;
    }
    __syncthreads();
    for (unsigned width = 1, half = size / 2; width < size; width *= 2, half /= 2) {
        if (TREE == Tree::MODULO ? t % (2 * width) == 0 : t < half)
            sums[t] += sums[t + (TREE == Tree::MODULO ? width : half)];
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = sums[0];
}

static int attribute(cudaDeviceAttr which) {
    int device, value;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&value, which, device);
    return value;
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    const int sms = attribute(cudaDevAttrMultiProcessorCount);
    const int threads = sms * attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
    const int l2_ints = attribute(cudaDevAttrL2CacheSize) / 4;
    static int host[MEGABYTE];
    auto nothing = [&](int blocks, int size, int shared = 0) {
        straight<0><<<blocks, size, shared>>>(0, out);
    };
    auto copy_ints = [&](int count) {
        copy<<<count / 8 / 256, 256>>>((const int4 *)in, (int4 *)scratch);
    };
    size_t number = FIRST_N;

#define BENCHMARK(name, ...) \
    if (n == number++) __VA_ARGS__;
#define LATENCY(name, Step, rounds) \
    BENCHMARK(name, repeat<Step, 1><<<1, 32>>>(rounds, in, 0, out))
#define INTERVAL(name, Step, rounds) \
    BENCHMARK(name, repeat<Step, 8><<<1, 1024>>>(rounds, in, 0, out))
#define TRIAL(name, TREE, Word, LOADS, power, blocks, size)                               \
    BENCHMARK(name, sum<Tree::TREE, Word, LOADS>                                          \
              <<<blocks ? blocks : (4 << power) / sizeof(Word) / LOADS / size, size>>>(   \
                  in, (4 << power) / sizeof(Word), scratch))

    // In the order that they are solved: each depends mostly on those before it.
    BENCHMARK(launch_us, for (int i = 0; i < 8; i++) nothing(1, 32))
    BENCHMARK(event_us, nothing(1, 32))
    BENCHMARK(memset_us, cudaMemset(out, 0, 4), nothing(1, 32))
    BENCHMARK(copy_us, cudaMemcpy(out, in, 4, cudaMemcpyDeviceToDevice), nothing(1, 32))
    BENCHMARK(host_gbps, cudaMemcpy(scratch, host, sizeof host, cudaMemcpyHostToDevice))
    BENCHMARK(clock_mhz, repeat<Float, 1, 256><<<1, 32>>>(120, in, 0, out))
    BENCHMARK(fetch_ns, straight<384><<<1, 32>>>(0, out))
    BENCHMARK(branch_latency, repeat<Float, 1, 1><<<1, 32>>>(4000, in, 0, out))
    INTERVAL(float_interval, Float, 200)
    INTERVAL(integer_interval, Integer, 120)
    INTERVAL(multiply_interval, Multiply, 120)
    INTERVAL(double_interval, Double, 120)
    LATENCY(double_latency, Double, 200)
    INTERVAL(function_interval, Function, 40)
    LATENCY(function_latency, Function, 120)
    INTERVAL(state_interval, State, 40)
    LATENCY(state_latency, State, 120)
    INTERVAL(constant_interval, Constant, 40)
    LATENCY(constant_latency, Constant, 120)
    INTERVAL(redux_interval, Redux, 30)
    LATENCY(redux_latency, Redux, 120)
    INTERVAL(wavefront_interval, Conflict, 12)
    INTERVAL(access_interval, SharedLoad, 60)
    INTERVAL(store_interval, SharedStore, 60)
    INTERVAL(idle_interval, IdleLoad, 80)
    LATENCY(idle_latency, IdleChase, 160)
    LATENCY(shared_latency, SharedChase, 120)
    INTERVAL(shuffle_interval, Shuffle, 50)
    LATENCY(shuffle_latency, Shuffle, 120)
    BENCHMARK(barrier_interval, repeat<Barrier, 1><<<threads / 256, 256>>>(30, in, 0, out))
    BENCHMARK(barrier_latency, repeat<Barrier, 1><<<1, 256>>>(100, in, 0, out))
    INTERVAL(shared_atomic_interval, SharedAtomic, 10)
    BENCHMARK(spin_latency, repeat<Spin, 1, 1><<<1, 32>>>(60, in, 0, out))
    BENCHMARK(spin_interval, repeat<SpreadSpin, 1, 4><<<1, 1024>>>(100, in, 0, out))
    BENCHMARK(block_start_ns, nothing(sms * 1000, 32))
    BENCHMARK(block_latency, nothing(sms * 400, 32, 47 << 10))
    BENCHMARK(warp_start_interval, nothing(sms * 300, 1024))
    LATENCY(l1_latency, L1Chase, 80)
    INTERVAL(l1_line_interval, L1Lines, 10)
    BENCHMARK(l2_latency_ns, reread<1><<<sms, 32>>>(400, in, out))
    BENCHMARK(l1_fill_bytes_per_cycle, reread<4><<<1, 1024>>>(80, in, out))
    BENCHMARK(l2_gbps, reread<2><<<threads / 512, 256>>>(80, in, out))
    BENCHMARK(dram_gbps, stream<int4, 4><<<FIRST_N / 16 / 256, 256>>>(1, in, out))
    BENCHMARK(dram_latency_ns, stream<int, 1><<<sms, 64>>>(600, in, out))
    BENCHMARK(dram_line_ns, stream<int4, 1><<<sms, 64>>>(600, in, out))
    BENCHMARK(dram_knee, stream<int, 1><<<threads / 256, 256>>>(400, in, out))
    BENCHMARK(dram_spread, stream<int, 1, true><<<sms, 256>>>(600, in, out))
    BENCHMARK(dram_cold_ns, stream<int, 1><<<threads / 256, 256>>>(1, in, out))
    BENCHMARK(dram_write_cost, copy_ints(512 * MEGABYTE))
    BENCHMARK(l2_dirty_bytes, copy_ints(l2_ints))
    BENCHMARK(atomic_ns, add_atomically<int, 1, false><<<sms, 256>>>(100, out))
    BENCHMARK(atomic_lane_ns, add_atomically<float, 32, false><<<sms, 32>>>(20, (float *)out))
    BENCHMARK(atomic_latency_ns, add_atomically<int, 1, true><<<1, 32>>>(300, out))
    BENCHMARK(atomic_stall_ns_per_mb, load_and_add<<<64 * MEGABYTE / 1024, 256>>>(in, out))
    BENCHMARK(atomic_stall_growth, load_and_add<<<1024 * MEGABYTE / 1024, 256>>>(in, out))
    BENCHMARK(fence_interval, repeat<Fence, 1, 1><<<threads / 256, 256>>>(20, in, 0, out))
    BENCHMARK(fence_latency, repeat<Fence, 1, 1><<<1, 32>>>(200, in, 0, out))

    TRIAL(trial_modulo_tree, MODULO, int, 1, 24, 0, 256)
    TRIAL(trial_modulo_tree_of_quads, MODULO, int4, 1, 26, 0, 512)
    TRIAL(trial_fold, FOLD, int, 1, 24, 0, 128)
    TRIAL(trial_fold_of_pairs, FOLD, int, 2, 26, 0, 512)
    TRIAL(trial_short_fold, FOLD, int, 4, 20, 0, 256)
    TRIAL(trial_shuffles, SHUFFLES, int, 1, 26, 0, 1024)
    TRIAL(trial_shuffles_of_eight, SHUFFLES, int, 8, 22, 0, 256)
    TRIAL(trial_small_grid, SHUFFLES, int, 2, 24, 64, 256)
    TRIAL(trial_fixed_grid, SHUFFLES, int, 2, 26, 2048, 256)
    TRIAL(trial_fixed_grid_of_quads, SHUFFLES, int4, 2, 28, 1024, 512)
    TRIAL(trial_warp_atomics, ATOMICS, int, 2, 24, 0, 256)
    TRIAL(trial_few_warp_atomics, ATOMICS, int4, 4, 26, 0, 128)

    BENCHMARK(x_none, (void)0)
    BENCHMARK(x_early_exit, first_warp_works<1><<<sms * 40, 1024>>>(40, 0, out))
    BENCHMARK(x_early_exit256, first_warp_works<1><<<sms * 160, 256>>>(40, 0, out))
    BENCHMARK(x_first_warp, first_warp_works<8><<<sms * 8, 256>>>(800, 0, out))
    BENCHMARK(x_first_warp128, first_warp_works<8><<<sms * 16, 128>>>(400, 0, out))
    BENCHMARK(x_start64, nothing(sms * 1000, 64))
    BENCHMARK(x_start128, nothing(sms * 1000, 128))
    BENCHMARK(x_start256, nothing(sms * 1000, 256))
    BENCHMARK(x_start512, nothing(sms * 500, 512))
    BENCHMARK(x_turn256, first_warp_works<1><<<sms * 200, 256, 47 << 10>>>(10, 0, out))
    BENCHMARK(x_turn32, first_warp_works<1><<<sms * 200, 32, 47 << 10>>>(10, 0, out))
    BENCHMARK(x_turn1024, repeat<Barrier, 1><<<sms * 100, 1024>>>(0, in, 0, out))
    BENCHMARK(x_turn512, repeat<Barrier, 1><<<sms * 200, 512>>>(1, in, 0, out))
    BENCHMARK(x_fetch64, straight<64><<<1, 32>>>(0, out))
    BENCHMARK(x_fetch160, straight<160><<<1, 32>>>(0, out))
    BENCHMARK(x_fetch1024, straight<1024><<<1, 32>>>(0, out))
    BENCHMARK(x_fetch_all, straight<384><<<sms, 32>>>(0, out))
    BENCHMARK(x_wave, nothing(threads / 256, 256))
    BENCHMARK(x_two, nothing(1, 32), nothing(1, 32))
    BENCHMARK(x_two_waves, nothing(threads / 256, 256), nothing(1, 256))
    BENCHMARK(x_two_different, nothing(1, 32), straight<64><<<1, 32>>>(0, out))
    BENCHMARK(x_one_load, stream<int, 1><<<1, 32>>>(1, in, out))
    BENCHMARK(x_two_loads, stream<int, 1><<<threads / 256, 256>>>(2, in, out))
    BENCHMARK(x_four_mb, stream<int4, 1><<<1024, 256>>>(1, in, out))
    BENCHMARK(x_sixteen_mb, stream<int4, 4><<<1024, 256>>>(1, in, out))
    BENCHMARK(x_64_mb, stream<int4, 4><<<4096, 256>>>(1, in, out))
    BENCHMARK(x_load_then_load, stream<int, 1><<<threads / 256, 256>>>(1, in, out), stream<int, 1><<<1, 256>>>(1, in, out))
    BENCHMARK(x_knee_half, stream<int, 1><<<threads / 512, 256>>>(400, in, out))
    BENCHMARK(x_knee2, stream<int, 2><<<threads / 256, 256>>>(400, in, out))
    BENCHMARK(x_knee4, stream<int, 4><<<threads / 256, 256>>>(200, in, out))
    BENCHMARK(x_knee8, stream<int4, 2><<<threads / 256, 256>>>(100, in, out))
    BENCHMARK(x_eight_light, stream<int, 8><<<sms, 32>>>(600, in, out))
    BENCHMARK(x_one_sm, stream<int4, 4><<<1, 1024>>>(100, in, out))
    BENCHMARK(x_one_sm_ints, stream<int, 8><<<1, 1024>>>(200, in, out))
    BENCHMARK(x_one_warp, stream<int, 1><<<1, 32>>>(600, in, out))
    BENCHMARK(x_one_warp16, stream<int, 16><<<1, 32>>>(600, in, out))
    BENCHMARK(x_spread64, stream<int, 1, true><<<sms, 64>>>(600, in, out))
    BENCHMARK(x_spread1024, stream<int, 1, true><<<sms / 4, 1024>>>(600, in, out))
    BENCHMARK(x_spread_full, stream<int, 1, true><<<threads / 256, 256>>>(400, in, out))
    BENCHMARK(x_spread_full1024, stream<int, 1, true><<<threads / 1024, 1024>>>(400, in, out))
    BENCHMARK(x_spread_full2, stream<int, 2, true><<<threads / 256, 256>>>(400, in, out))
    BENCHMARK(x_short256, stream<int, 1><<<262144, 256>>>(1, in, out))
    BENCHMARK(x_short1024, stream<int, 1, true><<<65536, 1024>>>(1, in, out))
    BENCHMARK(x_short512_2, stream<int, 2, true><<<65536, 512>>>(1, in, out))
    BENCHMARK(x_short256_4, stream<int, 4, true><<<65536, 256>>>(1, in, out))
    BENCHMARK(x_barrier32, repeat<Barrier, 1><<<1, 32>>>(100, in, 0, out))
    BENCHMARK(x_barrier64, repeat<Barrier, 1><<<1, 64>>>(100, in, 0, out))
    BENCHMARK(x_barrier1024, repeat<Barrier, 1><<<1, 1024>>>(50, in, 0, out))
    BENCHMARK(x_barrier_full64, repeat<Barrier, 1><<<threads / 64, 64>>>(30, in, 0, out))
    BENCHMARK(x_branches, repeat<Float, 1, 1><<<threads / 256, 256>>>(1000, in, 0, out))
    BENCHMARK(x_one_warp_loads, repeat<SharedLoad, 8><<<1, 32>>>(200, in, 0, out))
    BENCHMARK(x_one_warp_shuffles, repeat<Shuffle, 8><<<1, 32>>>(200, in, 0, out))
    BENCHMARK(x_spin_block, repeat<Spin, 1, 1><<<1, 256>>>(8, in, 0, out))
    BENCHMARK(x_spin_full, repeat<Spin, 1, 1><<<threads / 256, 256>>>(4, in, 0, out))
    BENCHMARK(x_atomic_float, add_atomically<float, 1, false><<<sms, 256>>>(100, (float *)out))
    BENCHMARK(x_atomic_double, add_atomically<double, 1, false><<<sms, 256>>>(100, (double *)scratch))
    BENCHMARK(x_atomic_long, add_atomically<unsigned long long, 32, false><<<sms, 32>>>(20, (unsigned long long *)scratch))
    BENCHMARK(x_atomic_ints, add_atomically<int, 32, false><<<sms, 256>>>(100, out))
    BENCHMARK(x_atomic_returning, add_atomically<int, 1, true><<<sms, 256>>>(100, out))
    BENCHMARK(x_atomic_once, add_atomically<int, 1, true><<<1024, 32>>>(2, out))
    BENCHMARK(x_stall256, load_and_add<<<256 * MEGABYTE / 1024, 256>>>(in, out))
    BENCHMARK(x_stall16, load_and_add<<<16 * MEGABYTE / 1024, 256>>>(in, out))
    BENCHMARK(x_fence_blocks, repeat<Fence, 1, 1><<<sms * 8, 32>>>(50, in, 0, out))
    BENCHMARK(x_copy4, copy_ints(4 * MEGABYTE))
    BENCHMARK(x_copy16, copy_ints(16 * MEGABYTE))
    BENCHMARK(x_copy128, copy_ints(128 * MEGABYTE))
    BENCHMARK(x_memset_big, cudaMemset(scratch, 0, 256 << 20))
    BENCHMARK(x_memset_mid, cudaMemset(scratch, 0, 4 << 20), nothing(1, 32))
    BENCHMARK(x_memcpy_big, cudaMemcpy(scratch, in, 256 << 20, cudaMemcpyDeviceToDevice))
    BENCHMARK(x_upload4, cudaMemcpy(out, host, 4, cudaMemcpyHostToDevice), nothing(1, 32))
}
