// A lab's main with NVIDIA's own runtime, for ncu, compute-sanitizer and cuda-gdb.
// It makes the judge's inputs and checks the judge's answers.
#include "call.h"
#include "problem/answer.h"

enum { DEFAULT_N = 1 << 22, COPY_DEFAULT = 4, GARBAGE = 0x55 };

int cudaMalloc(void **pointer, size_t size);
int cudaMemcpy(void *to, const void *from, size_t size, int kind);
int cudaMemset(void *to, int byte, size_t size);
int cudaFree(void *pointer);
int cudaGetLastError(void);
int cudaDeviceSynchronize(void);
const char *cudaGetErrorString(int error);

static void require(int error, const char *step, int exit_code) {
    if (!error) return;
    fprintf(stderr, "%s failed: %s\n", step, cudaGetErrorString(error));
    exit(exit_code);
}

static DeviceStatus write_bytes(Device *device, uint64_t to, const void *from, size_t size) {
    (void)device;
    return cudaMemcpy((void *)to, from, size, COPY_DEFAULT);
}

static DeviceStatus copy_bytes(Device *device, uint64_t to, uint64_t from, size_t size) {
    return write_bytes(device, to, (const void *)from, size);
}

static uint64_t allocate(size_t size) {
    void *pointer = NULL;
    require(cudaMalloc(&pointer, size ? size : 1), "allocating memory on a GPU", 2);
    return (uint64_t)pointer;
}

static bool call_and_check(const InputSpec *spec, const ReducelabCall *call) {
    static Input input;
    Device device = {.write = write_bytes, .copy = copy_bytes};
    BufferSizes bytes = problem_buffer_sizes(spec);
    input_generate(&input, spec);
    require(input_upload(&input, &device, call->in, call->second, NULL), "uploading the input", 3);
    require(cudaMemset((void *)call->out, GARBAGE, bytes.out), "filling out", 3);
    reducelab_call(call);
    require(cudaGetLastError(), "a call in reduce", 1);
    require(cudaDeviceSynchronize(), "a kernel", 1);

    void *out = malloc(bytes.out + 1);
    if (!out) abort();
    require(cudaMemcpy(out, (void *)call->out, bytes.out, COPY_DEFAULT), "reading out", 3);
    Verdict verdict = answer_check(&input, out);
    free(out);
    printf("n=%zu out[%zu]=%.19Lg expected=%.19Lg %s\n", spec->n, verdict.index, verdict.actual,
           verdict.expected, verdict.correct ? "right" : "WRONG");
    return verdict.correct;
}

static Problem this_problem(void) {
    char element[16] = "", reduction[16] = "", shape[16] = "";
    sscanf(reducelab_problem, "%15[^:]:%15[^:]:%15s", element, reduction, shape);
    Problem problem;
    if (!PARSE_CHOICE(ELEMENT_NAMES, element, problem.element) ||
        !PARSE_CHOICE(REDUCTION_NAMES, reduction, problem.reduction) ||
        !PARSE_CHOICE(SHAPE_NAMES, shape, problem.shape))
        abort();
    return problem;
}

static bool parse_count(const char *text, size_t *count) {
    char *end = NULL;
    *count = strtoull(text, &end, 10);
    return end != text && *end == '\0' && *count <= PROBLEM_MAX_N;
}

int main(int argc, char **argv) {
    InputSpec spec = {this_problem(), DEFAULT_N, PROBLEM_DEFAULT_WEIGHTS, .seed = 1};
    size_t calls = 1;
    if (argc > 3 || (argc > 1 && !parse_count(argv[1], &spec.n)) ||
        (argc > 2 && !parse_count(argv[2], &calls))) {
        fprintf(stderr, "usage: %s [N] [CALLS], each from 0 to %d\n", argv[0], PROBLEM_MAX_N);
        return 2;
    }
    BufferSizes bytes = problem_buffer_sizes(&spec);
    ReducelabCall call = {allocate(bytes.in),
                          allocate(bytes.second),
                          allocate(bytes.out),
                          allocate(bytes.scratch),
                          spec.n,
                          spec.weights};
    size_t wrong = 0;
    for (; spec.round < calls; spec.round++) wrong += !call_and_check(&spec, &call);
    printf("%zu of %zu calls were wrong\n", wrong, calls);
    const uint64_t buffers[] = {call.in, call.second, call.out, call.scratch};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++) cudaFree((void *)buffers[i]);
    return wrong ? 1 : 0;
}
