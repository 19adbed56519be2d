// A work-item makes spans of up to 64 results, PUT_WIDTH at a time: along a row on a CPU, and down a column on a GPU, where it
// has one span. What quick.h leaves out goes through points.h, one by one.
//
// Macros
//   QUICK     if defined, quick.h is tried first
//   TAP_ROWS  TAPS to the power RANK - 1
//   AT_ONCE   vectors whose taps are found before any is read

#define OWN_PARAMS idx tile_width, tile_height, team_bits, span, downward;  /* whether a span runs along y */

#if TAP_ROWS <= 6
#define UNROLL_ROWS _Pragma("unroll")
#else
#define UNROLL_ROWS _Pragma("unroll 1")
#endif

#include "warp/warp.h"

#define W PUT_WIDTH
#define EVERY_LANE UNROLL for (int lane = 0; lane < W; lane++)
#define LANE_NUMBERS CAT(LANE_NUMBERS_, W)
#define LANE_NUMBERS_2 (int2)(0, 1)
#define LANE_NUMBERS_4 (int4)(0, 1, 2, 3)
#define LANE_NUMBERS_8 (int8)(0, 1, 2, 3, 4, 5, 6, 7)
#define ROWS_AHEAD 6  // a CPU asks for the inputs of the results that lie so far below

typedef VEC(int, W) Mask;
typedef VEC(OUT, W) Results;

// The operands, and the first result of a span. Its `step`s lead to the next.
typedef struct {
    global const IN *in;
    global const MAP *map;
    global const OFFSET *offsets;
    idx batch, batch_step, map_step;
    int x, y, down, length;
} Span;

#ifdef QUICK
#include "warp/quick.h"

// Of the results from `first` on. An affine map has those of the span's middle, and their slopes.
INLINE void find_places(const Params p, Places *places, ENTRIES(Source) axes, const Point tile, const Span span,
                        const int first, const QUICK *middles, const QUICK *slopes)
{
    UNROLL for (int k = 0; k < RANK; k++) {
#ifdef COLUMNS
        places[k] = (TO(QUICK, W, LANE_NUMBERS) + (first - span.length / 2)) * slopes[k] + middles[k];
#else
        const idx listed = tile.at[AT_MAP] + span.x * p.x_map + span.y * p.y_map + axes[k].map;
        VEC(MAP, W) given;
        if (ON_CPU && span.map_step == 1 && first + W <= span.length)
            given = VLOAD(W)(0, span.map + listed + first);
        else
            EVERY_LANE LANE(MAP, given, lane) = span.map[(idx)((uidx)listed + (uidx)(min(first + lane, span.length - 1) * span.map_step))];
        if (ON_CPU) PREFETCH(span.map + listed + first + 2 * p.y_map);
        places[k] = LOAD_QUICK(given, W);
#endif
    }
}
#endif

INLINE void make_span(const Params p, ENTRIES(Source) axes, const Point tile, const Span span, global OUT *out)
{
    const idx spacing = span.down ? p.y_out : p.x_out;
#ifdef QUICK
    long wholes[RANK];
    QUICK middles[RANK], slopes[RANK];
    idx ahead = ROWS_AHEAD * p.y_in;
#ifdef COLUMNS
    const int middle = span.length / 2;
    const Coordinates centre = coordinates_of(p, axes, span.map, span.offsets, tile, span.x + middle * !span.down,
                                              span.y + middle * span.down, false);
    UNROLL for (int k = 0; k < RANK; k++) {
        const Spot spot = spot_of(centre.at[k]);
        wholes[k] = spot.whole, slopes[k] = LEADING(entry(p, span.map, axes[k], span.down ? p.y_map : p.x_map, false));
        middles[k] = !spot.lost && fabs(slopes[k]) * middle <= REACH ? (QUICK)spot.rest : NAN;
        if (ON_CPU) ahead += (int)((float)LEADING(entry(p, span.map, axes[k], p.y_map, false)) * ROWS_AHEAD) * axes[k].stride;
    }
#else
    UNROLL for (int k = 0; k < RANK; k++) wholes[k] = p.margin;
    ahead = ROWS_AHEAD * axes[RANK > 1].stride;
#endif
    const Frame frame = frame_at(axes, wholes, span.batch);
    Places places[RANK];
#endif

    ulong pending = 0;  // a bit for each result of the span
#pragma unroll 1
    for (int start = 0; start < span.length; start += AT_ONCE * W) {
        const int end = min(span.length, start + AT_ONCE * W);
#ifdef QUICK
        Footing footings[AT_ONCE];
        for (int k = 0, first = start; k < AT_ONCE && first < end; k++, first += W) {
            find_places(p, places, axes, tile, span, first, middles, slopes);
            const Mask numbers = LANE_NUMBERS + first;
            find_footing(footings + k, frame, places, numbers < end, TO(INDEX, W, numbers) * span.batch_step);
#ifndef PROLOGUE
            if (ON_CPU) PREFETCH(span.in + footings[k].offsets[W / 2] + ahead);
#endif
        }
#endif
        for (int k = 0, first = start; k < AT_ONCE && first < end; k++, first += W) {
            Results results = 0;
            Mask settled = 0;
#ifdef QUICK
            settled = interpolate(p, span.in, frame, footings + k, &results);
#endif
            if (!all(settled)) {
                settled |= LANE_NUMBERS + first >= end;
#ifdef QUICK
                if (p.bounds == FILLED) {
                    if (AT_ONCE > 1) find_places(p, places, axes, tile, span, first, middles, slopes);
                    settled |= beyond(frame, places);
                }
#endif
                if (!all(settled)) EVERY_LANE pending |= (ulong)!LANE(int, settled, lane) << (first + lane);
            }
#ifdef EPILOGUE
            PUT_LANES(out + first * spacing, spacing, min(W, end - first), &results);
#else
            if (ON_CPU && spacing == 1 && first + W <= end)
                VSTORE(W)(results, 0, out + first);
            else
                EVERY_LANE if (first + lane < end) out[(first + lane) * spacing] = LANE(OUT, results, lane);
#endif
        }
    }

    // Afterwards, so that the two paths share their registers.
#pragma unroll 1
    for (; pending; pending &= pending - 1) {
        const int k = 63 - clz(pending & -pending), x = span.x + k * !span.down, y = span.y + k * span.down;
        const Coordinates point = coordinates_of(p, axes, span.map, span.offsets, tile, x, y, true);
        PUT_ONE(out + k * spacing, value_at(p, axes, span.in + span.batch + k * span.batch_step, point));
    }
}

KERNEL warp_splines(PARAMS, TABLE(Axis) tiles, TABLE(Source) axes, OPERAND(in), OPERAND(map), OPERAND(offsets),
                    OPERAND(out) FUSED_ARGUMENTS)
{
    OPEN_FUSED(in, out)
    const int down = !ON_CPU && p.downward;
    FOR_EACH_TASK(task, p) {
        const Point tile = locate(tiles, task);
        const int width = min(p.tile_width, p.x_m - tile.at[AT_X]), height = min(p.tile_height, p.y_m - tile.at[AT_Y]);
#if ON_CPU
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x += p.span)
#else
        const int me = get_local_id(0), y = (me >> p.team_bits) * p.span;
        const int x = (me & ((1 << p.team_bits) - 1)) * (down ? 1 : p.span);
        if (x < width && y < height)
#endif
        {
            const Span span = {
                FIRST(IN, in), FIRST(MAP, map), FIRST(OFFSET, offsets), tile.at[AT_IN] + x * p.x_in + y * p.y_in,
                down ? p.y_in : p.x_in, down ? p.y_map : p.x_map, x, y, down, min((int)p.span, down ? height - y : width - x),
            };
            make_span(p, axes, tile, span, FIRST(OUT, out) + tile.at[AT_OUT] + x * p.x_out + y * p.y_out);
        }
    }
}
