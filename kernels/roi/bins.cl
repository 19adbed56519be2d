// A work-group has a tile of one box's bins, in some of the channels. It lists their taps, and then each work-item
// takes a vector of channels in one bin at a time.
//
// Macros
//   LANES          channels in a vector
//   WHOLE_VECTORS  1 if each is whole and its channels are neighbours, 2 if it is aligned too. Neighbouring work-items
//                  then take neighbouring vectors; otherwise they take neighbouring bins.
//   SIDE           the most bins of a tile along either axis
//   ROOM           for their taps along one axis. A bin whose share is too small works its taps out as it uses them.
//   STAGED         if not 0, room for a tile's results in local memory, from which they are written along the bins
//   AT_ONCE        loads in flight

#include "roi/roi.h"

typedef VEC(REAL, LANES) Sums;

#define EVERY_LANE UNROLL for (int lane = 0; lane < LANES; lane++)

// Of which the first `count` exist.
INLINE Sums read_channels(const Params p, global const IN *in, const int count)
{
    VEC(IN, LANES) x;
#if WHOLE_VECTORS == 2
    x = *(global const VEC(IN, LANES) *)in;
#elif WHOLE_VECTORS
    x = VLOAD(LANES)(0, in);
#else
    EVERY_LANE LANE(IN, x, lane) = in[min(lane, count - 1) * p.c_in];
#endif
    return LOAD(x, LANES);
}

// Returns how many there are, or -1 if they do not fit.
INLINE int list_taps(const Params p, const Side side, const int bin, local Tap *taps)
{
    const Samples samples = samples_of(p, side, bin);
    int count = 0;
#pragma unroll 1
    for (int k = 2 * samples.first; k < 2 * samples.end; k++) {
        // In rising order, so that a pixel's shares meet among the last two taps.
        const Tap tap = tap_of(side, samples, side.bin < 0 ? (2 * side.samples - 1 - k) ^ 1 : k);
        if (tap.weight == 0) continue;
        if (count > 0 && taps[count - 1].offset == tap.offset) taps[count - 1].weight += tap.weight;
        else if (count > 1 && taps[count - 2].offset == tap.offset) taps[count - 2].weight += tap.weight;
        else if (count == p.room) return -1;
        else taps[count++] = tap;
    }
    return count;
}

INLINE Sums listed_sum(const Params p, global const IN *in, const int count, local const Tap *columns, const int across,
                       local const Tap *rows, const int down)
{
    Sums sum = 0;
#pragma unroll 1
    for (int j = 0; j < across; j += AT_ONCE) {
        Tap own[AT_ONCE];
        Sums lines[AT_ONCE];
        UNROLL for (int k = 0; k < AT_ONCE; k++) own[k] = columns[min(j + k, across - 1)], lines[k] = 0;
#pragma unroll 1
        for (int i = 0; i < down; i++) {
            const Tap row = rows[i];
            Sums x[AT_ONCE];
            UNROLL for (int k = 0; k < AT_ONCE; k++)
                x[k] = GROUP == 1 || j + k < across ? read_channels(p, in + (idx)((uidx)row.offset + (uidx)own[k].offset), count) : 0;
            UNROLL for (int k = 0; k < AT_ONCE; k++) lines[k] = fma((Sums)row.weight, x[k], lines[k]);
        }
        UNROLL for (int k = 0; k < AT_ONCE; k++) if (j + k < across) sum = fma((Sums)own[k].weight, lines[k], sum);
    }
    return sum;
}

INLINE Sums unlisted_sum(const Params p, global const IN *in, const int count, global const BOX *box, const int x, const int y)
{
    const Side across = side_of(p, box, 0), down = side_of(p, box, 1);
    const Samples columns = samples_of(p, across, x), rows = samples_of(p, down, y);
    Sums sum = 0;
#pragma unroll 1
    for (int i = 2 * rows.first; i < 2 * rows.end; i++) {
        const Tap row = tap_of(down, rows, i);
        if (row.weight == 0) continue;
        Sums line = 0;
#pragma unroll 1
        for (int j = 2 * columns.first; j < 2 * columns.end; j++) {
            const Tap column = tap_of(across, columns, j);
            if (column.weight != 0) line = fma((Sums)column.weight, read_channels(p, in + row.offset + column.offset, count), line);
        }
        sum = fma((Sums)row.weight, line, sum);
    }
    return sum;
}

KERNEL roi_bins(PARAMS, TABLE(Axis) tiles, OPERAND(in), OPERAND(boxes), OPERAND(out) FUSED_ARGUMENTS)
{
    OPEN_FUSED(in, out)
    local Tap taps[2][ROOM];
    local int counts[2][SIDE];
    local OUT staged[STAGED ? STAGED : 1];
    const int me = get_local_id(0), pitch = p.tile_bins.value | 1;
    FOR_EACH_TASK(task, p) {
        const Point tile = locate(tiles, task);
        global const BOX *box = FIRST(BOX, boxes) + tile.at[AT_BOX];
        const BOX given = box[0];
        const REAL image = LOAD_BOX(given);
        const bool has_image = image >= 0 && image < p.images;
        const int width = min(p.tile_width.value, p.x_m - tile.at[AT_X]), height = min(p.tile_height, p.y_m - tile.at[AT_Y]);
        const int channels = min(p.tile_channels, p.channels - tile.at[AT_CHANNEL]);
        for (int k = me; k < width + height; k += GROUP) {
            const int axis = k >= width, bin = k - axis * width, first = axis ? tile.at[AT_Y] : tile.at[AT_X];
            counts[axis][bin] = has_image ? list_taps(p, side_of(p, box, axis), first + bin, taps[axis] + bin * p.room) : 0;
        }
        if (GROUP > 1) barrier(CLK_LOCAL_MEM_FENCE);

        global const IN *in = FIRST(IN, in) + (has_image ? (idx)image : 0) * p.n_in + tile.at[AT_CHANNEL] * p.c_in;
        global OUT *out = FIRST(OUT, out) + tile.at[AT_OUT];
#pragma unroll 1
        for (int k = me; k < p.tile_bins.value * p.tile_vectors.value; k += GROUP) {
            idx slower = k;
            const idx faster = fast_divmod(&slower, WHOLE_VECTORS ? p.tile_vectors : p.tile_bins);
            const int c = (WHOLE_VECTORS ? faster : slower) * LANES, bin = WHOLE_VECTORS ? slower : faster;
            idx y = bin;
            const int x = fast_divmod(&y, p.tile_width), count = min(channels - c, LANES);
            if (x >= width || y >= height || count <= 0) continue;
            const int across = counts[0][x], down = counts[1][y];
            const Sums sum = !across || !down ? 0
                : min(across, down) < 0 ? unlisted_sum(p, in + c * p.c_in, count, box, tile.at[AT_X] + x, tile.at[AT_Y] + y)
                : listed_sum(p, in + c * p.c_in, count, taps[0] + x * p.room, across, taps[1] + y * p.room, down);
            VEC(OUT, LANES) results = STORE(sum, LANES);
            global OUT *to = out + x * p.x_out + y * p.y_out + c * p.c_out;
#if STAGED
            EVERY_LANE staged[(c + lane) * pitch + bin] = LANE(OUT, results, lane);
#elif defined(EPILOGUE)
            PUT_LANES(to, p.c_out, count, &results);
#else
            if (p.c_out == 1 && count == LANES && GROUP == 1) VSTORE(LANES)(results, 0, to);
            else if (p.c_out == 1 && count == LANES && (size_t)to % sizeof results == 0) *(global VEC(OUT, LANES) *)to = results;
            else EVERY_LANE if (lane < count) to[lane * p.c_out] = LANE(OUT, results, lane);
#endif
        }
#if STAGED
        if (GROUP > 1) barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = me; k < p.tile_bins.value * channels; k += GROUP) {
            idx c = k;
            const int bin = fast_divmod(&c, p.tile_bins);
            idx y = bin;
            const int x = fast_divmod(&y, p.tile_width);
            if (x < width && y < height) PUT_ONE(out + x * p.x_out + y * p.y_out + c * p.c_out, staged[c * pitch + bin]);
        }
#endif
    }
}
