// Copy for a CPU. A task is one visit: a stretch of equally spaced runs of bytes. The steps that lie
// inside the window are found once, so the loops test nothing. Strides count bytes.
//
// Macros: those of copy.h, and
//   RUN  bytes in a run, from 1 to 16; 0 for longer runs, whose size is p.run_bytes

#include "copy/copy.h"

typedef struct { uchar byte[RUN ? RUN : 16]; } Run;

// `size` is at least 16. The last vector overlaps the one before it.
INLINE void move_long(global uchar *to, global const uchar *from, const idx size)
{
    idx done = 0;
    typedef struct { uchar byte[64]; } Line;
    for (; done + 64 <= size; done += 64)
        *(global Line *)(to + done) = *(global const Line *)(from + done);
    for (; done + 16 <= size; done += 16) vstore16(vload16(0, from + done), 0, to + done);
    if (done < size) vstore16(vload16(0, from + size - 16), 0, to + size - 16);
}

INLINE void fill(const Params p, global uchar *out, const idx first, const idx end)
{
    const Run pattern = VALUE(Run, p.value);
    for (idx k = first; k < end; k++) {
        global uchar *to = out + k * p.out_stride;
        if (!RUN) {
            for (idx done = 0; done + 16 < p.run_bytes; done += 16)
                *(global Run *)(to + done) = pattern;
            to += p.run_bytes - 16;
        }
        *(global Run *)to = pattern;
    }
}

// How many steps come before the window's coordinate has grown by `distance`.
INLINE idx steps_before(const Params p, const idx distance, const idx steps)
{
    if (distance <= 0) return 0;
    if (distance > (steps - 1) * p.window_stride) return steps;
    return (distance - 1) / p.window_stride + 1;
}

KERNEL copy_runs(const Params p, TABLE(Axis) space, TABLE(idx) lookup, OPERAND(in), OPERAND(out))
{
    global const uchar *in = FIRST(uchar, in);
    FOR_EACH_TASK(task, p) {
        const Visit visit = visit_at(space, lookup, task);
        global uchar *out = FIRST(uchar, out) + visit.out;
        const idx steps = min(p.walk_steps, p.walk_size - visit.walk);
        const idx first = WINDOWS ? steps_before(p, -visit.window, steps) : 0;
        const idx end = WINDOWS ? steps_before(p, visit.limit - visit.window, steps) : steps;

        if (FILL) fill(p, out, 0, first);
        if (!RUN) {
            for (idx k = first; k < end; k++)
                move_long(out + k * p.out_stride, in + source_at(p, lookup, visit, k), p.run_bytes);
        } else if (!LOOKUPS && p.in_stride == RUN && p.out_stride == RUN && end - first >= 16) {
            move_long(out + first * RUN, in + visit.in + first * RUN, (end - first) * RUN);
        } else {
            global uchar *to = out + first * p.out_stride;
#pragma unroll 4
            for (idx k = first; k < end; k++, to += p.out_stride)
                *(global Run *)to = *(global const Run *)(in + source_at(p, lookup, visit, k));
        }
        if (FILL) fill(p, out, end, steps);
    }
}
