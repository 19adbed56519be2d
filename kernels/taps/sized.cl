// Makes all the tables of a launch of resample/resample.h from its sizes. A work-item owns one output of y or
// of x. Parameters that Params of that file has too mean the same.
//
// Macros: those of taps.h, and
//   METHOD, DIAMETER, ANTIALIAS, NEAREST, COORDS, MODE  of resample/filters.h
//   DIRECT  whether it is for resample/direct.cl, whose index space has the outputs too

#define OWN_PARAMS                                                                                     \
    Real y_lo, y_hi, x_lo, x_hi, y_parameter, x_parameter;                                             \
    idx y_size, x_size, tile_size, inner_images, outer_images;                                         \
    idx y_inputs, x_inputs;                                                                            \
    idx y_width, x_width; /* of an Along, or 1 if the axis is copied */                                \
    idx y_flipped, x_flipped, x_taps, x_in_stride, y_out_stride, x_out_stride;                         \
    idx x_weights, x_output_pitch, x_tap_pitch, y_rows, x_rows, tile_starts;                           \
    idx tile_inputs; /* the most that a tile has, before the border is folded in */                    \
    idx in_origin, out_origin, inner_in_stride, inner_out_stride, outer_in_stride, outer_out_stride;

typedef ulong Real;  // a double

#include "taps/taps.h"

// As runtime/packing.py makes it.
INLINE Divisor divisor_of(const idx value)
{
    const int shift = 32 - clz((uint)value - 1);
    return (Divisor){value, (int)((((1UL << shift) - value) << 32) / value + 1), shift};
}

INLINE void write_space(const Params p, global Axis *head)
{
#if DIRECT
#define FORMS_OF(in, out, y, x) {in, out, y, x}
#else
#define FORMS_OF(in, out, y, x) {in, out}
#endif
    global Axis *axis = head + 1;
    if (DIRECT) *axis++ = (Axis){divisor_of(p.y_size), FORMS_OF(0, p.y_out_stride, 1, 0)};
    if (DIRECT) *axis++ = (Axis){divisor_of(p.x_size), FORMS_OF(0, p.x_out_stride, 0, 1)};
    if (p.inner_images > 1) *axis++ = (Axis){divisor_of(p.inner_images), FORMS_OF(p.inner_in_stride, p.inner_out_stride, 0, 0)};
    if (p.outer_images > 1) *axis++ = (Axis){divisor_of(p.outer_images), FORMS_OF(p.outer_in_stride, p.outer_out_stride, 0, 0)};
    *head = (Axis){{(idx)(axis - head - 1), 0, 0}, FORMS_OF(p.in_origin, p.out_origin, 0, 0)};
}

// As Footprints.of in primitives/resample/filters.py.
INLINE Along along_of(const Real lo, const Real hi, const long n, const long m, const long width)
{
    const Exact begin = exact_of_double(lo), end = exact_of_double(hi);
    Along a = {grid_of(begin, end, m, COORDS), LONG_MIN, LONG_MAX, n, width, METHOD, 0, 0, 0, MODE, 0};
    if (begin.whole < 0 || exact_less(exact(n), end)) {
        if (MODE == RENORMALIZE) a.low = -a.grid.half_unit, a.high = (2 * n - 1) * a.grid.half_unit;
    } else if (METHOD == METHOD_NEAREST) {
        a.low = 0, a.high = 2 * (n - 1) * a.grid.half_unit;
    }
    return a;
}

KERNEL taps_sized(const Params p, global Axis *space, global idx *starts, global REAL *weights)
{
    if (get_global_id(0) == 0) write_space(p, space);
    const idx begin = get_global_id(0) * p.tasks_per_group, end = min(begin + p.tasks_per_group, p.tasks);
#pragma unroll 1
    for (int is_x = begin >= p.y_size; is_x <= (end > p.y_size) && begin < end; is_x++) {
#define OWN(name) (is_x ? p.x_##name : p.y_##name)
        const idx n = OWN(inputs), m = OWN(size), width = OWN(width), before = is_x ? p.y_size : 0;
        const Along a = along_of(OWN(lo), OWN(hi), n, m, width);
        const Filter f = {METHOD, METHOD == METHOD_BLUR ? width : DIAMETER, ANTIALIAS, NEAREST, DOUBLE_AS(REAL, OWN(parameter))};
        const Placing placing = {is_x ? p.x_taps : min(width, n), is_x ? p.x_tap_pitch : 1, OWN(flipped)};
        const idx pitch = is_x ? p.x_output_pitch : placing.taps + (MODE == CONSTANT);
        const bool copies = width == 1 && METHOD > METHOD_BLUR;

        // Under WRAP the starts go on rising, and none is negative.
        const long first = MODE == WRAP && !copies ? footprint_of(a, f, 0).first : 0;
        const long lap = MODE == WRAP ? input_at(first, n, WRAP) - first : 0;
#pragma unroll 1
        for (idx i = max(begin - before, (idx)0); i < min(end - before, m); i++) {
            const Footprint taps = copies ? (Footprint){i, 1, exact(0)} : footprint_of(a, f, i);
#define START(count) (placing.flipped ? n - min(count, n) - FORWARD(count) : FORWARD(count))
#define FORWARD(count) (MODE == WRAP ? taps.first + lap : folded_start(taps.first, count, n, MODE))
            starts[before + i] = START(width);
            if (!DIRECT && is_x && (uint)i % (uint)p.tile_size == 0)
                starts[p.tile_starts + (uint)i / (uint)p.tile_size] = START(p.tile_inputs) * p.x_in_stride;

            // A blur's inner outputs share their weights.
            const idx repeats = METHOD == METHOD_BLUR ? clamp(i - width / 2, (idx)0, n - width) : 0;
            if (METHOD == METHOD_BLUR) starts[OWN(rows) + i] = i - repeats;
            global REAL *entry = weights + (is_x ? p.x_weights : 0) + (i - repeats) * pitch;
            if (copies) {
                entry[0] = 1;
                if (MODE == CONSTANT) entry[placing.pitch] = 0;
            } else if (repeats == 0 || !is_inside(a, taps)) {
                write_weights(a, placing, f, taps, entry);
            }
        }
    }
}
