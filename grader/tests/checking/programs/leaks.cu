// Frees one allocation and loses four. With an argument, it ends with a reset.
int main(int argc, char **) {
    int *freed, *lost, *pinned;
    cudaMalloc(&freed, 64);
    for (int round = 0; round < 3; round++) cudaMalloc(&lost, 128);
    cudaMallocHost(&pinned, 256);
    cudaFree(freed);
    if (argc > 1) cudaDeviceReset();
}
