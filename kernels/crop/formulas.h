// Taps by resize's own methods. Their number and their two ends are exact. The weights between are made anew wherever
// they are needed, from a distance in floats. A border that does not repeat is folded into the ends.
//
// Macros
//   METHOD, DIAMETER  as in resample/filters.h
//   WEIGHT_LANES      if defined, it is 8, and weights that are costly are made in such vectors

#if defined WEIGHT_LANES && METHOD > 6  // METHOD_LINEAR
#define REALS VEC(REAL, 8)
#define WEIGHT_NUMBERS (REALS)(0, 1, 2, 3, 4, 5, 6, 7)
#endif

#include "resample/filters.h"

// The grid's output `origin + direction * i` is output i of the result. `rate` is the filter's distance between inputs.
typedef struct { Grid grid; idx origin, direction; REAL rate; } Ruler;

// Tap `middle` is `offset` from the output, in the filter's distances. Weights between the ends are times `scale`.
typedef struct { SPAN_FIELDS idx middle; REAL offset, scale, head, tail; } Span;

INLINE Filter filter_of(const Params p)
{
    return (Filter){METHOD, DIAMETER, p.antialias, p.nearest, VALUE(REAL, p.parameter)};
}

INLINE Ruler ruler_of(const Params p, const Exact lo, const Exact hi, const idx m, const idx origin,
                      const idx direction)
{
    const Grid grid = grid_of(lo, hi, m, p.coords);
    return (Ruler){grid, origin, direction, grid.half_unit / real_of(half_stretch_of(filter_of(p), grid))};
}

// Of the taps that are so many steps from the middle one.
INLINE REALS inner_weights(const Params p, const Ruler ruler, const Span span, const REALS steps)
{
    if (METHOD <= METHOD_BOX) return 1;
    const REALS distance = steps * ruler.rate + span.offset;
    if (METHOD == METHOD_LINEAR) return 1 - fabs(distance);
    // A zero of a stretched filter is missed only by the rounding of the distance.
    const REALS whole = rint(distance), rest = (steps * ruler.rate - whole) + span.offset;
    const REALS slack = fabs(whole) * (sizeof(REAL) == 4 ? 0x1p-22f : 0x1p-51f);
    REALS outward = distance < 0 ? -rest : rest;
    if (!FINITE && ruler.rate != 1) outward = fabs(rest) < slack ? (REALS)(0) : outward;
    return filter_at(filter_of(p), fabs(whole), outward);
}

INLINE REAL inner_weight(const Params p, const Ruler ruler, const Span span, const idx k)
{
    const REALS weights = inner_weights(p, ruler, span, (REAL)(k - span.middle));
    return *(const REAL *)&weights;
}

INLINE REAL tap_weight(const Params p, const Ruler ruler, const Span span, const idx k)
{
    const REAL inner = inner_weight(p, ruler, span, k) * span.scale;
    return k == 0 ? span.head : k == span.count - 1 ? span.tail : inner;
}

#ifdef WEIGHT_NUMBERS
// `tap_weight` from tap k on, and 0 past the last.
INLINE REALS tap_weights(const Params p, const Ruler ruler, const Span span, const idx k)
{
    const REALS inner = inner_weights(p, ruler, span, (REAL)(k - span.middle) + WEIGHT_NUMBERS) * span.scale;
    const REAL head = -k, tail = span.count - 1 - k;
    const REALS weights = WEIGHT_NUMBERS < tail ? inner : WEIGHT_NUMBERS == tail ? (REALS)(span.tail) : (REALS)(0);
    return WEIGHT_NUMBERS == head ? (REALS)(span.head) : weights;
}
#endif

// Before the border is settled. The ends may have any small weight, which must not be lost beside a NaN.
INLINE Span open_span(const Params p, const Ruler ruler, const Exact position)
{
    const Filter filter = filter_of(p);
    const Footprint taps = footprint_at(filter, ruler.grid, position);
    Span span = {taps.first, taps.count, 0, 0, 0, 0, 1, 1, 1};
    if (METHOD > METHOD_BOX) {
        const long unit = 2 * ruler.grid.half_unit;
        const REAL inverse = 1 / (REAL)unit;
        span.middle = (idx)(0.5f - real_of(taps.offset) * inverse);
        span.offset = real_of(exact_sum(taps.offset, exact(span.middle * unit))) * (inverse * ruler.rate);
    }
    const idx last = span.count - 1;
    const bool exactly = !FINITE || METHOD == METHOD_AREA || (METHOD == METHOD_LINEAR && !p.antialias);
    span.head = exactly ? weight_of(filter, ruler.grid, taps, 0) : inner_weight(p, ruler, span, 0);
    span.tail = exactly ? weight_of(filter, ruler.grid, taps, last) : inner_weight(p, ruler, span, last);
    return span;
}

INLINE Span span_of(const Params p, const Extent axis, const Ruler ruler, const idx output)
{
    const idx own = unblank(axis, output);
    const Exact position = position_of(ruler.grid, ruler.origin + ruler.direction * own);
    const bool moves = p.mode == RENORMALIZE && p.coords == COORDS_HALF_PIXEL;  // only an overhang makes it
    const Span open = open_span(p, ruler, moves ? position_within(position, ruler.grid, axis.n) : position);
    Span span = open;
    span.blank = own != output || axis.end == 0;
    if (!REPEATS(p.mode)) {
        span.first = clamp(open.first, (idx)0, axis.n - 1);
        span.count = clamp(open.first + open.count - 1, (idx)0, axis.n - 1) - span.first + 1;
        if (open.first >= axis.n || open.first + open.count <= 0) {
            span.blank |= p.mode == CONSTANT;
            span.head = 1;
            return span;
        }
    }

    const idx first = span.first - open.first, last = first + span.count - 1;
    REAL before = 0, inside = 0, after = 0, lost = 0;
    idx k = 0;
#ifdef WEIGHT_NUMBERS
    if (span.count == open.count) {
        REALS sums = 0;
#pragma unroll 1
        for (; k < open.count; k += 8) sums += tap_weights(p, ruler, open, k);
        const VEC(REAL, 4) fours = sums.lo + sums.hi;
        inside = (fours.x + fours.z) + (fours.y + fours.w);
    }
#endif
#pragma unroll 1
    for (; k < open.count; k++) {
        const REAL weight = tap_weight(p, ruler, open, k);
        if (k == first) span.head = weight, before = after, after = lost = 0;
        if (k == last) span.tail = weight;
        if (first <= k && k <= last) {
            inside += weight;
        } else {  // by Kahan's sum, since there may be far more of them than inputs
            const REAL term = weight - lost, next = after + term;
            lost = (next - after) - term;
            after = next;
        }
    }
    if (p.mode == EDGE) {
        span.head += span.count == 1 ? before + after : before;
        span.tail += after;
    }
    const REAL total = p.mode == RENORMALIZE ? inside : inside + (before + after);
    span.middle -= first;
    span.scale = 1 / total;
    span.head = span.count == 1 && p.mode != CONSTANT ? 1 : span.head / total;
    span.tail /= total;
    span.share = p.mode == CONSTANT ? (before + after) / total : 0;
    return span;
}
