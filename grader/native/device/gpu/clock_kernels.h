// The clock's two kernels. They are PTX, which the driver compiles for whichever GPU it has.
#pragma once

static const char CLOCK_KERNELS[] =
    ".version 6.3\n"
    ".target sm_60\n"
    ".address_size 64\n"

    // One thread watches the timer for `duration` ns. A jump of over 100 us means that another
    // process had the GPU; the jumps' total goes to *lost_time.
    ".visible .entry pause(.param .u64 duration, .param .u64 lost_time) {\n"
    "    .reg .u64 end, before, now, jump, lost, to;\n"
    "    .reg .pred jumped, waiting;\n"
    "    mov.u64 before, %globaltimer;\n"
    "    ld.param.u64 end, [duration];\n"
    "    add.u64 end, end, before;\n"
    "    mov.u64 lost, 0;\n"
    "watch:\n"
    "    mov.u64 now, %globaltimer;\n"
    "    sub.u64 jump, now, before;\n"
    "    setp.gt.s64 jumped, jump, 100000;\n"
    "    @jumped add.u64 lost, lost, jump;\n"
    "    mov.u64 before, now;\n"
    "    setp.lt.u64 waiting, now, end;\n"
    "    @waiting bra watch;\n"
    "    ld.param.u64 to, [lost_time];\n"
    "    st.global.u64 [to], lost;\n"
    "    ret;\n"
    "}\n"

    // Each thread reads 16 bytes. The buffer is zeros, so the store never happens, but it keeps
    // the load from being optimised away.
    ".visible .entry flush(.param .u64 buffer) {\n"
    "    .reg .u32 block, threads, thread, index;\n"
    "    .reg .u64 start, at, low, high;\n"
    "    .reg .pred never;\n"
    "    mov.u32 block, %ctaid.x;\n"
    "    mov.u32 threads, %ntid.x;\n"
    "    mov.u32 thread, %tid.x;\n"
    "    mad.lo.u32 index, block, threads, thread;\n"
    "    ld.param.u64 start, [buffer];\n"
    "    mad.wide.u32 at, index, 16, start;\n"
    "    ld.global.v2.u64 {low, high}, [at];\n"
    "    setp.ne.u64 never, low, high;\n"
    "    @never st.global.u64 [at], high;\n"
    "    ret;\n"
    "}\n";
