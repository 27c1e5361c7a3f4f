// sums.cu's tree, in OpenCL.
kernel void tree(global const int *in, global int *sums) {
    local int partial[256];
    unsigned thread = get_local_id(0);
    partial[thread] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (unsigned stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
        if (thread < stride) partial[thread] += partial[thread + stride];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (thread == 0) sums[get_group_id(0)] = partial[0];
}
