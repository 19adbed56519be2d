// A work-item makes PUT_WIDTH results at once: neighbours in a row on a CPU, and those below each other on a GPU.
// Points whose taps all lie inside are found in plain floats, counted from the first one's element. The others, and
// those that are near a tie or meet a value that is not finite, go through value_at one by one.
//
// Macros
//   QUICK, LOAD_QUICK(x, n)  if defined, the type of those floats, and the conversion of a listed coordinate to it
//   RUNS_OF_TAPS             whether the taps along the first axis are neighbours in memory, and are read as vectors
//   TAP_ROWS                 TAPS to the power RANK - 1

#define OWN_PARAMS idx tile_width, tile_height, team_bits, lane_x, lane_y;  /* from one lane to the next */

#if TAP_ROWS <= 6
#define UNROLL_ROWS _Pragma("unroll")
#else
#define UNROLL_ROWS _Pragma("unroll 1")
#endif

#include "warp/warp.h"

#define W PUT_WIDTH
#define EVERY_LANE UNROLL for (int lane = 0; lane < W; lane++)

#ifdef QUICK
typedef VEC(QUICK, W) Places;
typedef VEC(REAL, W) Reals;
typedef VEC(WORK, W) Sums;
typedef VEC(int, W) Mask;

#define LANE_NUMBERS CAT(LANE_NUMBERS_, W)
#define LANE_NUMBERS_2 (int2)(0, 1)
#define LANE_NUMBERS_4 (int4)(0, 1, 2, 3)
#define LANE_NUMBERS_8 (int8)(0, 1, 2, 3, 4, 5, 6, 7)
#define SLACK 0x1p-13f    // above the error of a place ...
#define LONGEST_STEP 32   // ... in lanes that are at most this far apart
#define ROUNDER (sizeof(QUICK) == 4 ? 0x1.8p23f : 0x1.8p52f)  // adding it leaves an integer in the low bits
#define INTEGER_OF_float(x) (AS(int, W, x) - 0x4b400000)
#define INTEGER_OF_double(x) TO(int, W, AS(long, W, x))

// The taps of one row of the footprint, for each lane.
INLINE void read_taps(const Params p, Sums *taps, global const IN *in, const idx *offsets, const idx stride)
{
#if RUNS_OF_TAPS && !defined(PROLOGUE)
#define EACH_RUN(n, lane) VLOAD(n)(0, in + offsets[lane]), VLOAD(n)(0, in + offsets[lane + 1]), \
    VLOAD(n)(0, in + offsets[lane + 2]), VLOAD(n)(0, in + offsets[lane + 3])
    const int whole = TAPS / 2 * 2;
#if TAPS >= 4
    const VEC(IN, 16) a = (VEC(IN, 16))(EACH_RUN(4, 0)), b = (VEC(IN, 16))(EACH_RUN(4, 4));
    const VEC(IN, 16) even = (VEC(IN, 16))(a.even, b.even), odd = (VEC(IN, 16))(a.odd, b.odd);
    taps[0] = LOAD(even.even, W), taps[1] = LOAD(odd.even, W), taps[2] = LOAD(even.odd, W), taps[3] = LOAD(odd.odd, W);
    in += 4;
#endif
#if TAPS % 4 >= 2
    const VEC(IN, 16) pairs = (VEC(IN, 16))(EACH_RUN(2, 0), EACH_RUN(2, 4));
    taps[whole - 2] = LOAD(pairs.even, W), taps[whole - 1] = LOAD(pairs.odd, W);
#endif
    in -= TAPS / 4 * 4;
#else
    const int whole = 0;
#endif
    UNROLL for (int tap = whole; tap < TAPS; tap++) {
        VEC(IN, W) x;
        EVERY_LANE LANE(IN, x, lane) = READ_ONE(in + offsets[lane] + tap * stride);
        taps[tap] = LOAD(x, W);
    }
}

// Returns the lanes that it has settled. Lane 0 has the coordinates `wholes` + `places`.
INLINE Mask interpolate(const Params p, ENTRIES(Source) axes, global const IN *in, const idx batch_step,
                        const long *wholes, const Places *places, const int count, VEC(OUT, W) *results)
{
    Mask inside = LANE_NUMBERS < count, outside = 0;
    VEC(INDEX, W) found = TO(INDEX, W, LANE_NUMBERS) * batch_step;
    Reals weights[RANK][TAPS];
    UNROLL for (int k = 0; k < RANK; k++) {
        const Source axis = axes[k];
        const Places place = places[k];
        const idx whole = clamp(wholes[k] - axis.start, -(long)axis.n - 0x400, (long)axis.n + 0x400);
        const QUICK low = -whole, high = axis.n - 1 - whole;
        const QUICK top = high < ROUNDER / 4 ? high : ROUNDER / 4;
        inside &= TO(int, W, (place > low + (ORDER / 2 + SLACK)) & (place < top - (ORDER / 2 + SLACK)));
        outside |= TO(int, W, (place < low - SLACK) | (place > high * (1 + 0x1p-22f * (high > 0x1p22f)) + SLACK));
        const Places rounded = (ORDER % 2 ? place - 0.5f : place) + ROUNDER;
        const Reals t = TO(REAL, W, place - (rounded - ROUNDER)) + (ORDER % 2 ? 0.0f : 0.5f);
        if (ORDER == 0) inside &= TO(int, W, (t > SLACK) & (t < 1 - SLACK));
        const VEC(INDEX, W) first = TO(INDEX, W, CAT(INTEGER_OF_, QUICK)(rounded)) + (whole - ORDER / 2);
        found += first * axis.stride;
        WEIGH(weights[k], t)
    }
    outside = p.bounds == FILLED ? outside : (Mask)0;
    *results = (VEC(OUT, W))(VALUE(OUT, p.fill));
    if (!any(inside)) return outside;

    // A lane that is not inside reads the first taps of the array.
    idx offsets[W];
    VSTORE(W)(found & TO(INDEX, W, inside), 0, offsets);
    Sums sum = 0;
    UNROLL_ROWS for (int row = 0; row < TAP_ROWS; row++) {
        idx offset = 0;
        Reals weight = 1;
        UNROLL for (int k = 1, rest = row; k < RANK; k++, rest /= TAPS) {
            offset += rest % TAPS * axes[k].stride;
            weight *= weights[k][rest % TAPS];
        }
        Sums taps[TAPS];
        read_taps(p, taps, in + offset, offsets, axes[0].stride);
#if ORDER == 0
        sum = taps[0];
#else
        Sums line = weights[0][0] * taps[0];
        UNROLL for (int tap = 1; tap < TAPS; tap++) line += weights[0][tap] * taps[tap];
        sum = row ? weight * line + sum : weight * line;
#endif
    }
#if ORDER > 0
    inside &= TO(int, W, sum - sum == 0);
#endif
    *results = select(*results, STORE(sum, W), TO(OUT_MASK, W, inside));
    return inside | outside;
}
#endif

KERNEL warp_splines(PARAMS, TABLE(Axis) tiles, TABLE(Source) axes, OPERAND(in), OPERAND(map), OPERAND(offsets),
                    OPERAND(out) FUSED_ARGUMENTS)
{
    OPEN_FUSED(in, out)
    global const MAP *map = FIRST(MAP, map);
    global const OFFSET *offsets = FIRST(OFFSET, offsets);
    const idx batch_step = p.lane_x * p.x_in + p.lane_y * p.y_in, spacing = p.lane_x * p.x_out + p.lane_y * p.y_out;
    FOR_EACH_TASK(task, p) {
        const Point tile = locate(tiles, task);
        const int width = min(p.tile_width, p.x_m - tile.at[AT_X]), height = min(p.tile_height, p.y_m - tile.at[AT_Y]);
#if defined(QUICK) && defined(COLUMNS)
        Precise steps[RANK];
        Places ramps[RANK];
        UNROLL for (int k = 0; k < RANK; k++) {
            const Precise step = entry(p, map, axes[k], p.lane_x ? p.x_map : p.y_map);
            steps[k] = plus_product((Precise)0, step, PRECISE(p.lane_x + p.lane_y));
            const QUICK near = LEADING(steps[k]);
            ramps[k] = TO(QUICK, W, LANE_NUMBERS) * (fabs(near) <= LONGEST_STEP ? near : NAN);
        }
#endif
#if GROUP == 1
        for (int y = 0; y < height; y++)
#else
        const int me = get_local_id(0), y = (me >> p.team_bits) * (p.lane_y ? W : 1);
        const int x = me & ((1 << p.team_bits) - 1);
        if (x < width && y < height)
#endif
        {
#if defined(QUICK) && defined(COLUMNS)
            const Coordinates first = coordinates_of(p, axes, map, offsets, tile, GROUP == 1 ? 0 : get_local_id(0) & ((1 << p.team_bits) - 1), y);
#endif
#if GROUP == 1
            for (int x = 0; x < width; x += W)
#endif
            {
                const int count = min(W, GROUP == 1 ? width - x : p.lane_y ? height - y : (width - x + GROUP - 1) / GROUP);
                global const IN *in = FIRST(IN, in) + tile.at[AT_IN] + x * p.x_in + y * p.y_in;
                VEC(OUT, W) results = 0;
                VEC(int, W) settled = 0;
#ifdef QUICK
                long wholes[RANK];
                Places places[RANK];
                UNROLL for (int k = 0; k < RANK; k++) {
#ifdef COLUMNS
                    const Spot spot = spot_of(GROUP == 1 ? plus_product(first.at[k], steps[k], PRECISE(x)) : first.at[k]);
                    wholes[k] = spot.whole;
                    places[k] = ramps[k] + (spot.lost ? NAN : (QUICK)spot.rest);
#else
                    const idx apart = p.lane_x * p.x_map + p.lane_y * p.y_map;
                    global const MAP *listed = map + tile.at[AT_MAP] + x * p.x_map + y * p.y_map + axes[k].map;
                    VEC(MAP, W) given;
                    if (GROUP == 1 && apart == 1 && count == W)
                        given = VLOAD(W)(0, listed);
                    else
                        EVERY_LANE LANE(MAP, given, lane) = listed[min(lane, count - 1) * apart];
                    wholes[k] = p.margin;
                    places[k] = LOAD_QUICK(given, W);
#endif
                }
                settled = interpolate(p, axes, in, batch_step, wholes, places, count, &results);
#endif
                if (!all(settled)) {
                    int pending = 0;
                    EVERY_LANE pending |= (lane < count && !LANE(int, settled, lane)) << lane;
#pragma unroll 1
                    for (; pending; pending &= pending - 1) {
                        const int own = 31 - clz(pending & -pending);
                        const Coordinates point = coordinates_of(p, axes, map, offsets, tile, x + own * p.lane_x, y + own * p.lane_y);
                        const OUT value = value_at(p, axes, in + own * batch_step, point);
                        EVERY_LANE LANE(OUT, results, lane) = lane == own ? value : LANE(OUT, results, lane);
                    }
                }
                global OUT *out = FIRST(OUT, out) + tile.at[AT_OUT] + x * p.x_out + y * p.y_out;
#ifdef EPILOGUE
                PUT_LANES(out, spacing, count, &results);
#else
                if (GROUP == 1 && spacing == 1 && count == W)
                    VSTORE(W)(results, 0, out);
                else
                    EVERY_LANE if (lane < count) out[lane * spacing] = LANE(OUT, results, lane);
#endif
            }
        }
    }
}
