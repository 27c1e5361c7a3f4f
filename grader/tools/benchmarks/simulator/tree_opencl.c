// Runs tree.cl over N ints, as sums.cu runs its tree: tree_opencl tree.cl N. Prints the processor
// seconds of one launch, after another has compiled the kernel. Exits 1 if anything goes wrong.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

// The few calls that are needed are declared here, so that only the runtime must be installed.
typedef void *Handle;
int clGetPlatformIDs(unsigned, Handle *, unsigned *);
int clGetDeviceIDs(Handle, uint64_t, unsigned, Handle *, unsigned *);
Handle clCreateContext(void *, unsigned, Handle *, void *, void *, int *);
Handle clCreateCommandQueue(Handle, Handle, uint64_t, int *);
Handle clCreateProgramWithSource(Handle, unsigned, const char **, size_t *, int *);
int clBuildProgram(Handle, unsigned, Handle *, const char *, void *, void *);
Handle clCreateKernel(Handle, const char *, int *);
Handle clCreateBuffer(Handle, uint64_t, size_t, void *, int *);
int clSetKernelArg(Handle, unsigned, size_t, const void *);
int clEnqueueNDRangeKernel(Handle, Handle, unsigned, size_t *, size_t *, size_t *, unsigned, void *,
                           void *);
int clEnqueueReadBuffer(Handle, Handle, unsigned, size_t, size_t, void *, unsigned, void *, void *);
int clFinish(Handle);

enum { CL_DEVICE_TYPE_CPU = 2, CL_MEM_COPY_HOST_PTR = 32, THREADS = 256, VALUE = 3 };

static void require(int holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "tree_opencl: could not %s\n", what);
    exit(1);
}

static Handle compile(Handle context, const char *path) {
    static char text[4096];
    FILE *file = fopen(path, "r");
    require(file && fread(text, 1, sizeof text - 1, file), "read the kernel");
    fclose(file);
    Handle program = clCreateProgramWithSource(context, 1, &(const char *){text}, NULL, NULL);
    require(!clBuildProgram(program, 0, NULL, "", NULL, NULL), "compile the kernel");
    return clCreateKernel(program, "tree", NULL);
}

static double launch(Handle queue, Handle kernel, size_t n) {
    size_t threads = THREADS;
    clock_t start = clock();
    require(!clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, &threads, 0, NULL, NULL) &&
                !clFinish(queue),
            "run the kernel");
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

int main(int argc, char **argv) {
    require(argc == 3, "understand the arguments");
    size_t n = strtoull(argv[2], NULL, 10), sum_bytes = n / THREADS * sizeof(int);
    Handle platform = NULL, device = NULL;
    require(!clGetPlatformIDs(1, &platform, NULL) &&
                !clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL),
            "find PoCL");
    Handle context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    Handle queue = clCreateCommandQueue(context, device, 0, NULL);
    Handle kernel = compile(context, argv[1]);

    int *values = malloc(n * sizeof(int));
    require(values != NULL, "allocate the input");
    for (size_t i = 0; i < n; i++) values[i] = VALUE;
    Handle in = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, n * sizeof(int), values, NULL);
    Handle sums = clCreateBuffer(context, 0, sum_bytes, NULL, NULL);
    clSetKernelArg(kernel, 0, sizeof in, &in);
    clSetKernelArg(kernel, 1, sizeof sums, &sums);
    launch(queue, kernel, n);
    printf("%f\n", launch(queue, kernel, n));

    clEnqueueReadBuffer(queue, sums, 1, 0, sum_bytes, values, 0, NULL, NULL);
    for (size_t i = 0; i < n / THREADS; i++) require(values[i] == VALUE * THREADS, "get the sums");
    free(values);
    return 0;
}
