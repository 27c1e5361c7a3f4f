// Error codes: the last one, and their names.
#include "runtime/runtime.h"

typedef struct {
    Error code;
    const char *name, *text;
    bool sticky;  // a kernel's fault, which nothing clears
} ErrorInfo;

static const ErrorInfo ERRORS[] = {
    {0, "cudaSuccess", "no error", false},
    {1, "cudaErrorInvalidValue", "invalid argument", false},
    {2, "cudaErrorMemoryAllocation", "out of memory", false},
    {3, "cudaErrorInitializationError", "initialization error", false},
    {4, "cudaErrorCudartUnloading", "driver shutting down", false},
    {9, "cudaErrorInvalidConfiguration", "invalid configuration argument", false},
    {12, "cudaErrorInvalidPitchValue", "invalid pitch argument", false},
    {13, "cudaErrorInvalidSymbol", "invalid device symbol", false},
    {17, "cudaErrorInvalidDevicePointer", "invalid device pointer", false},
    {21, "cudaErrorInvalidMemcpyDirection", "invalid copy direction for memcpy", false},
    {35, "cudaErrorInsufficientDriver",
     "CUDA driver version is insufficient for CUDA runtime version", false},
    {52, "cudaErrorMissingConfiguration", "__global__ function call is not configured", false},
    {98, "cudaErrorInvalidDeviceFunction", "invalid device function", false},
    {100, "cudaErrorNoDevice", "no CUDA-capable device is detected", false},
    {101, "cudaErrorInvalidDevice", "invalid device ordinal", false},
    {200, "cudaErrorInvalidKernelImage", "device kernel image is invalid", false},
    {209, "cudaErrorNoKernelImageForDevice",
     "no kernel image is available for execution on the device", false},
    {215, "cudaErrorUnsupportedLimit", "limit is not supported on this architecture", false},
    {218, "cudaErrorInvalidPtx", "a PTX JIT compilation failed", false},
    {222, "cudaErrorUnsupportedPtxVersion",
     "the provided PTX was compiled with an unsupported toolchain.", false},
    {400, "cudaErrorInvalidResourceHandle", "invalid resource handle", false},
    {500, "cudaErrorSymbolNotFound", "named symbol not found", false},
    {600, "cudaErrorNotReady", "device not ready", false},
    {700, "cudaErrorIllegalAddress", "an illegal memory access was encountered", true},
    {701, "cudaErrorLaunchOutOfResources", "too many resources requested for launch", false},
    {702, "cudaErrorLaunchTimeout", "the launch timed out and was terminated", true},
    {710, "cudaErrorAssert", "device-side assert triggered", true},
    {714, "cudaErrorHardwareStackError", "hardware stack error", true},
    {715, "cudaErrorIllegalInstruction", "an illegal instruction was encountered", true},
    {716, "cudaErrorMisalignedAddress", "misaligned address", true},
    {717, "cudaErrorInvalidAddressSpace", "operation not supported on global/shared address space",
     true},
    {718, "cudaErrorInvalidPc", "invalid program counter", true},
    {719, "cudaErrorLaunchFailure", "unspecified launch failure", true},
    {720, "cudaErrorCooperativeLaunchTooLarge", "too many blocks in cooperative launch", false},
    {800, "cudaErrorNotPermitted", "operation not permitted", false},
    {801, "cudaErrorNotSupported", "operation not supported", false},
    {999, "cudaErrorUnknown", "unknown error", false},
};

static _Thread_local Error last_error;
static _Atomic Error sticky_error;

static const ErrorInfo *describe(Error error) {
    static const ErrorInfo unknown = {0, "unrecognized error code", "unrecognized error code",
                                      false};
    for (size_t i = 0; i < sizeof ERRORS / sizeof *ERRORS; i++)
        if (ERRORS[i].code == error) return &ERRORS[i];
    return &unknown;
}

Error reducelab_note(Error error) {
    if (error != SUCCESS) last_error = error;
    if (describe(error)->sticky) sticky_error = error;
    return error;
}

Error cudaPeekAtLastError(void) {
    return sticky_error ? sticky_error : last_error;
}

Error cudaGetLastError(void) {
    Error error = cudaPeekAtLastError();
    last_error = SUCCESS;
    return error;
}

const char *cudaGetErrorName(Error error) {
    return describe(error)->name;
}

const char *cudaGetErrorString(Error error) {
    return describe(error)->text;
}
