#include "runtime/registry.h"

#include <pthread.h>

typedef struct {
    int32_t magic, version;
    const FatBinaryHeader *image;
} FatBinaryWrapper;

static Symbol *kernels, *variables;
static pthread_mutex_t lookup_lock = PTHREAD_MUTEX_INITIALIZER;

static void *allocate_zeroed(size_t size) {
    void *memory = calloc(1, size);
    if (!memory) abort();
    return memory;
}

static Symbol *add_symbol(Symbol **list, Module *module, const void *host, const char *name) {
    Symbol *symbol = allocate_zeroed(sizeof *symbol);
    *symbol = (Symbol){.next = *list, .module = module, .host = host, .name = name};
    return *list = symbol;
}

static Symbol *search(Symbol *list, const void *host) {
    while (list && list->host != host) list = list->next;
    return list;
}

static Error load(Module *module) {
    if (module->loaded) return SUCCESS;
    size_t size = module->image->header_size + module->image->size;
    if (size > PROTOCOL_MAX_IMAGE) reducelab_unsupported("more than 64 MiB of device code");
    Reply reply = reducelab_ask(
        &(Question){REQUEST_LOAD_MODULE, .payload = module->image, .payload_bytes = size});
    module->id = reply.values[0];
    module->loaded = reply.status == SUCCESS;
    return reply.status;
}

static Error look_up(Symbol *symbol, RequestKind kind) {
    Error error = load(symbol->module);
    if (error || symbol->found) return error;
    if (kind == REQUEST_FIND_KERNEL && !symbol->layout)
        symbol->layout = allocate_zeroed(sizeof *symbol->layout);
    Reply reply =
        reducelab_ask(&(Question){kind, .values = {symbol->module->id}, .payload = symbol->name,
                                  .payload_bytes = strlen(symbol->name), .answer = symbol->layout,
                                  .answer_room = sizeof *symbol->layout});
    symbol->id = reply.values[0];
    symbol->size = reply.values[1];
    symbol->found = reply.status == SUCCESS;
    return reply.status;
}

static Error look_up_once(Symbol *symbol, RequestKind kind) {
    pthread_mutex_lock(&lookup_lock);
    Error error = look_up(symbol, kind);
    pthread_mutex_unlock(&lookup_lock);
    return reducelab_note(error);
}

Error reducelab_find_kernel(const void *function, Symbol **kernel) {
    *kernel = search(kernels, function);
    if (!*kernel) return reducelab_note(ERROR_INVALID_FUNCTION);
    return look_up_once(*kernel, REQUEST_FIND_KERNEL);
}

Error reducelab_find_variable(const void *shadow, Symbol **variable) {
    *variable = search(variables, shadow);
    if (!*variable) return reducelab_misuse(MISUSE_SYMBOL, ERROR_INVALID_SYMBOL);
    return look_up_once(*variable, REQUEST_FIND_VARIABLE);
}

Symbol *reducelab_register_variable(Module *module, const void *shadow, const char *name) {
    return add_symbol(&variables, module, shadow, name);
}

Module *__cudaRegisterFatBinary(const FatBinaryWrapper *wrapper) {
    Module *module = allocate_zeroed(sizeof *module);
    module->image = wrapper->image;
    return module;
}

// These two are passed more arguments, which say nothing that the device does not know.
void __cudaRegisterFunction(Module *module, const void *stub, const char *unused,
                            const char *name) {
    (void)unused;
    add_symbol(&kernels, module, stub, name);
}

void __cudaRegisterVar(Module *module, const void *shadow, const char *unused, const char *name) {
    (void)unused;
    reducelab_register_variable(module, shadow, name);
}

ALWAYS_SUCCEEDS(__cudaRegisterFatBinaryEnd)
ALWAYS_SUCCEEDS(__cudaUnregisterFatBinary)

// A kernel's handle is just its stub.
Error __cudaGetKernel(const void **handle, const void *function) {
    *handle = function;
    return search(kernels, function) ? SUCCESS : reducelab_note(ERROR_INVALID_FUNCTION);
}

SAME_AS(cudaGetKernel, __cudaGetKernel)
