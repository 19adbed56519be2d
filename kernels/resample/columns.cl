// Resampling with few taps, for a GPU. A work-group owns a tile of the output, whose rows are runs of
// elements with no regard to pixels. It reads the inputs of one patch of those rows after the other into
// local memory. A work-item owns COLUMNS columns in a band of each patch, keeps their x taps, and walks down
// the input: it applies the x taps once to each input row, holds the last Y_TAPS of those sums, and writes
// every output row that they complete. The y starts never fall. A tile too narrow for the group has several bands.
//
// Macros: those of resample.h, with LANES channels in a column and no ANY taps, and
//   COLUMNS     that a work-item owns
//   GANG        work-items whose columns are neighbours
//   PIXEL       the x stride of the input where it is small, or else ANY
//   TRANSPOSED  whether y is the input's faster axis, which the staged rows then follow
//   TILE_BYTES  of local memory
//   TILE_ROWS   the most output rows in a tile
//   WORD_LANES  with a PROLOGUE, its elements in 16 bytes

#define OWN_PARAMS                                             \
    idx row_size;  /* elements in a row of the output */       \
    Divisor pixel; /* and in a pixel */                        \
    Divisor gangs; /* across a tile */                         \
    idx band_rows, patches;                                    \
    Divisor in_words;                                          \
    idx in_rows, in_pitch, in_bytes; /* the Rows of staged.h */ \
    idx planes;    /* the channels if they lie apart, or 1 */  \
    idx plane_stride, plane_pitch; /* in the input's elements, and in local bytes */

#include "resample/resample.h"
#include "resample/staged.h"

#define X_WIDTH (X_TAPS == NONE ? 1 : X_TAPS)
#define Y_WIDTH (Y_TAPS == NONE ? 1 : Y_TAPS)
#define FOR_EACH_COLUMN UNROLL for (int c = 0; c < COLUMNS; c++)
typedef VEC(OUT, LANES) OutLanes;

// An output row's taps. `due` is the last of its input rows.
typedef struct __attribute__((aligned(16))) { idx due; WORK bias; REAL weights[Y_WIDTH]; } Entry;

KERNEL resample_columns(PARAMS, TABLE(Axis) batch, TABLE(idx) starts, TABLE(REAL) weights,
                        OPERAND(in), OPERAND(out) FUSED_ARGUMENTS)
{
    local uchar staged[TILE_BYTES] __attribute__((aligned(16)));
    local Entry entries[TILE_ROWS];
    OPEN_FUSED(in, out)

    idx image = get_group_id(0);
    const idx tile = fast_divmod(&image, p.tiles), patch_rows = p.bands * p.band_rows;
    const idx top = fast_divmod(&image, p.y_blocks) * p.patches * patch_rows;
    const int height = min(p.patches * patch_rows, p.y_size - top);
    const idx first = tile * p.tile_size, width = min(p.tile_size, p.row_size - first);
    const idx left = starts[p.tile_starts + tile];
    const Point origin = locate(batch, image);
    global const IN *corner = FIRST(IN, in) + (origin.at[AT_IN] + left * (TRANSPOSED ? p.x_in_stride : 1));
    global const uchar *past = (global const uchar *)(FIRST(IN, in) + p.last + 1);
    idx in_top = y_start_of(starts, top), in_bottom = y_start_of(starts, top + min((idx)height, patch_rows) - 1) + Y_WIDTH;

    for (int y = get_local_id(0); y < height; y += GROUP) {
        const Taps taps = y_taps_of(p, starts, weights, top + y);
        Entry entry = {taps.start + Y_WIDTH - 1, taps.bias};
        UNROLL for (int k = 0; k < Y_WIDTH; k++) entry.weights[k] = Y_TAPS == NONE ? 1 : SECOND_WEIGHT(taps.weights[k]);
        entries[y] = entry;
    }

    // Elements of local memory from one input to the next.
    const int size = sizeof(IN), pitch = (int)p.in_pitch / size;
    const int x_step = TRANSPOSED ? pitch : PIXEL == ANY ? (int)p.x_in_stride : PIXEL;
    const int y_step = TRANSPOSED ? (int)p.y_in_stride : pitch;
    const int channel_step = p.planes > 1 ? (int)p.plane_pitch / size : 1;

    // Columns past the tile's edge repeat its last one, and are not written.
    idx band = get_local_id(0) / GANG;
    const int own = (fast_divmod(&band, p.gangs) * GANG * COLUMNS + get_local_id(0) % GANG) * LANES;
    int offsets[COLUMNS];
    REAL x_weights[COLUMNS][X_WIDTH];
    WORK biases[COLUMNS];
    FOR_EACH_COLUMN {
        idx column = first + min((idx)(own + c * GANG * LANES), width - LANES);
        const idx channel = X_TAPS == NONE ? 0 : fast_divmod(&column, p.pixel);
        const Taps x = x_taps_of(p, starts, weights, column);
        const idx along = X_TAPS == NONE ? column - left
                          : TRANSPOSED   ? (x.start - left) * x_step
                                         : x.start * x_step - left;
        offsets[c] = along + channel * channel_step;
        biases[c] = x.bias;
        UNROLL for (int k = 0; k < X_WIDTH; k++)
            x_weights[c][k] = X_TAPS == NONE ? 1 : FIRST_WEIGHT(x.weights[k * p.x_tap_pitch]);
    }

#pragma unroll 1
    for (int patch = 0;;) {
        global const IN *in = corner + in_top * p.y_in_stride;
        const Rows rows = {
            (long)(TRANSPOSED ? p.x_in_stride : p.y_in_stride) * size, p.in_pitch, p.in_words,
            TRANSPOSED ? min(p.in_rows, p.x_period.value - left) : in_bottom - in_top, p.in_bytes,
        };
#pragma unroll 1
        for (int plane = 0; plane < p.planes; plane++)
            stage(p, staged + ((skew_of(in) + plane * (int)p.plane_pitch) & -16),
                  (global const uchar *)(in + plane * p.plane_stride), rows, past);
        barrier(CLK_LOCAL_MEM_FENCE);

        const int bottom = min(patch + (int)patch_rows, height), first_y = patch + band * p.band_rows;
        const int end = min(first_y + (int)p.band_rows, bottom);
        const idx staged_top = in_top;
        if (bottom < height) {
            in_top = entries[bottom].due - (Y_WIDTH - 1);
            in_bottom = entries[min(bottom + (int)patch_rows, height) - 1].due + 1;
            if (!TRANSPOSED) ask_for((global const uchar *)(corner + in_top * p.y_in_stride), rows, in_bottom - in_top);
        }
        if (own < width && first_y < end) {
            local const Entry *entry = entries + first_y;
            idx due = entry->due, row = due - (Y_WIDTH - 1);
            local const IN *from = (local const IN *)(staged + skew_of(in)) + (int)(row - staged_top) * y_step;
            global OUT *to = FIRST(OUT, out) + (origin.at[AT_OUT] + (top + first_y) * p.y_out_stride + first + own);

            WorkLanes window[Y_WIDTH][COLUMNS];
            UNROLL for (int k = 0; k < Y_WIDTH; k++) FOR_EACH_COLUMN window[k][c] = 0;
#pragma unroll 1
            for (; due >= 0; row++, from += y_step) {
                FOR_EACH_COLUMN {
                    local const IN *tap = from + offsets[c];
                    WorkLanes sum = (WorkLanes)(biases[c]);
                    UNROLL for (int k = 0; k < X_WIDTH; k++, tap += x_step) {
                        const InLanes x = *(local const InLanes *)tap;
                        const WorkLanes value = LOAD(x, LANES);
                        sum = X_TAPS == NONE ? value : ADD_TAP(sum, x_weights[c][k], value);
                    }
                    UNROLL for (int k = 1; k < Y_WIDTH; k++) window[k - 1][c] = window[k][c];
                    window[Y_WIDTH - 1][c] = sum;
                }
#pragma unroll 1
                while (due == row) {
                    const Entry taps = *entry;
                    FOR_EACH_COLUMN {
                        WorkLanes sum = (WorkLanes)(BORDER ? taps.bias : NO_SUM);
                        UNROLL for (int k = 0; k < Y_WIDTH; k++)
                            sum = Y_TAPS == NONE ? window[k][c] : ADD_TAP(sum, taps.weights[k], window[k][c]);
                        const OutLanes result = STORE(sum, LANES);
#ifdef EPILOGUE
                        if (own + c * GANG * LANES < width) PUT(LANES, to + c * GANG * LANES, result);
#else
                        if (own + c * GANG * LANES < width) ((global OutLanes *)to)[c * GANG] = result;
#endif
                    }
                    to += p.y_out_stride;
                    due = ++entry < entries + end ? entry->due : -1;
                }
            }
        }
        patch = bottom;
        if (patch == height) break;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
