"""The machine's tools: finding nvcc and the GPU, and compiling under confinement."""
