// Resampling, an epilogue, and then a reduction over axes that are not resampled, all in registers. A work-item
// owns one element in each of up to ROWS rows of the result, which all read the same input rows, and walks
// the reduced axes. It applies the x taps first. `starts` lists where each set of rows begins.
//
// The planner names the axes so that the taps are added up exactly as in the kernel that this replaces.
//
// Macros: those of resample.h, with one lane, and
//   ROWS                a power of 2; more than 1 only if Y_TAPS is a number, and Y_TOTALS is 1
//   X_TOTALS, Y_TOTALS  1, or 4 for the order of x_taps.h
//   X_NEIGHBOURS        whether the x taps are neighbouring elements
//   DOUBTS              whether the epilogue may make a NaN of a number
//   CHUNK               most elements in a Part
//   ONE_CHUNK           whether one Part takes them all, which spares the registers of the totals

#define AT_Y 2
#define AT_X 3
#define AT_POSITION 2  // in the second space, which lists the reduced axes

#define OWN_PARAMS                                                                     \
    idx segments, slots; /* the reduced axes but the fastest, and that one */          \
    idx slot_in_stride, slot_out_stride, position_stride, has_initial; Bits ending;

#include "resample/resample.h"

#define Y_WIDTH (Y_TAPS > 0 ? Y_TAPS : 1)
#define X_WIDTH (X_TAPS > 0 ? X_TAPS : 1)

// Only what is not finite needs each weight tested for 0, and each element for NaN. So sets of rows first go
// without, and start again `carefully` if a witness, a sum of products of those values, is not finite.
#define HOPEFUL (ROWS > 1 && !FINITE && !TERM_SHIFT)
#define ADD(sum, weight, term) (carefully ? ADD_TAP(sum, weight, term) : (sum) + (weight) * (term))

// Sets `sum` to `bias` plus WEIGHT(k) * TERM(k) for each of `count` taps.
#define ADD_TAPS(sum, totals, count, bias, WEIGHT, TERM)                                  \
    {                                                                                     \
        WORK parts[4] = {bias, NO_SUM, NO_SUM, NO_SUM};                                   \
        for (idx first = 0; first < count; first += totals)                               \
            UNROLL for (int j = 0; j < totals; j++)                                       \
                if (first + j < count) {                                                  \
                    const WORK term = TERM(first + j);                                    \
                    parts[j] = ADD(parts[j], WEIGHT(first + j), term);                    \
                }                                                                         \
        sum = totals == 1 ? parts[0] : (parts[0] + parts[2]) + (parts[1] + parts[3]);     \
    }

// An output's taps, with their weights at hand if their number is known.
typedef struct { Taps taps; REAL weights[X_WIDTH]; } Column;
typedef struct { Taps taps; REAL weights[Y_WIDTH]; } Row;

INLINE WORK loaded(const Params p, global const IN *at)
{
    const IN x = READ_ONE(at);
    return LOAD(x, 1);
}

// A slot with so few taps is too short to hide its loads, so those of the next AHEAD slots are under way.
#define AHEAD (ROWS > 1 && X_TAPS == 2 && Y_TAPS == 2 ? 2 : 0)
typedef struct { WORK at[Y_WIDTH][X_WIDTH]; } Inputs;

INLINE Inputs inputs_at(const Params p, global const IN *in, const Column x, const Row y)
{
    Inputs inputs;
    UNROLL for (int j = 0; j < Y_WIDTH; j++)
        UNROLL for (int k = 0; k < X_WIDTH; k++)
            inputs.at[j][k] = loaded(p, in + Y_OFFSET(p, y.taps, j) + (X_NEIGHBOURS ? k : X_OFFSET(p, x.taps, k)));
    return inputs;
}

INLINE WORK blend_row(const Params p, global const IN *row, const WORK *held, const Column x, const bool carefully)
{
    if (X_TAPS == NONE) return loaded(p, row);
#define X_WEIGHT(k) (X_TAPS > 0 ? x.weights[k] : x.taps.weights[(k) * p.x_tap_pitch])
#define X_TERM(k) (AHEAD ? held[k] : loaded(p, row + X_OFFSET(p, x.taps, k)))
    WORK sum;
    ADD_TAPS(sum, X_TOTALS, X_COUNT(p), x.taps.bias, X_WEIGHT, X_TERM)
    return sum;
}

// The elements of all rows at one point of the reduced axes. `in` points into their first input row.
INLINE void blend(const Params p, global const IN *in, const Inputs held, const Column x, const Row *ys,
                  const bool carefully, WORK *sums, float *witness)
{
#define BLENDED(k) blend_row(p, in + Y_OFFSET(p, ys[0].taps, k), held.at[AHEAD ? k : 0], x, carefully)
#if Y_TAPS == NONE
    sums[0] = BLENDED(0);
#elif ROWS == 1
#define Y_WEIGHT(k) (Y_TAPS > 0 ? ys[0].weights[k] : ys[0].taps.weights[k])
    ADD_TAPS(sums[0], Y_TOTALS, Y_COUNT(p), ys[0].taps.bias, Y_WEIGHT, BLENDED)
#else
    WORK window[Y_TAPS];
    UNROLL for (int k = 0; k < Y_TAPS; k++) window[k] = BLENDED(k);
    UNROLL for (int k = 0; k < Y_TAPS; k += 2) *witness += (float)window[k] * (float)window[(k + 1) % Y_TAPS];
    FOR_EACH_ROW {
        sums[r] = ys[r].taps.bias;
        UNROLL for (int k = 0; k < Y_TAPS; k++) sums[r] = ADD(sums[r], ys[r].weights[k], window[k]);
    }
#endif
}

// Walks the reduced axes. `first` is the flat index of the top row. Returns whether the witness is finite.
INLINE bool fold(const Params p, ENTRIES(Axis) reduced, global const IN *corner, const idx first,
                 const idx height, const Column x, const Row *ys, const bool carefully, Total *totals)
{
    float witness = 0;
#pragma unroll 1
    for (idx segment = 0; segment < (ONE_CHUNK ? 1 : p.segments); segment++) {
        const Point from = ONE_CHUNK ? (Point){{0}} : locate(reduced, segment);
        global const IN *in = corner + from.at[AT_IN];
        idx index = first + from.at[AT_OUT], position = from.at[AT_POSITION];
#pragma unroll 1
        for (idx done = 0; done < (ONE_CHUNK ? 1 : p.slots); done += CHUNK) {
            const idx count = min((idx)CHUNK, p.slots - done);
            Part parts[ROWS];
            Inputs held[AHEAD + 1];
            global const IN *further = in;
#define READ_SLOT(k) inputs_at(p, further, x, ys[0]), further += (k) + 1 < count ? p.slot_in_stride : 0
            UNROLL for (int k = 0; k < AHEAD; k++) held[k] = READ_SLOT(k);
#define TAKE_SLOT(k, begins)                                                                                     \
    {                                                                                                            \
        WORK sums[ROWS];                                                                                         \
        float doubts[ROWS];                                                                                      \
        if (AHEAD) held[AHEAD] = READ_SLOT(k + AHEAD);                                                           \
        blend(p, in, held[0], x, ys, carefully, sums, &witness);                                                 \
        UNROLL for (int j = 0; j < AHEAD; j++) held[j] = held[j + 1];                                            \
        FOR_EACH_ROW {                                                                                           \
            const idx own = index + min((idx)r, height - 1) * p.y_out_stride;                                    \
            const EPILOGUE_OUT element = epilogue1(p.fused, own, 1, 1, STORE(sums[r], 1));                            \
            const Part part = begins ? fold_begin(element, position) : parts[r];                                 \
            parts[r] = carefully ? fold_step(part, element, position) : fold_hopefully(part, element, position); \
            doubts[r] = fold_doubt(element);                                                                     \
        }                                                                                                        \
        if (DOUBTS || BORDER) UNROLL for (int r = 1; r < ROWS; r += 2) witness += doubts[r - 1] * doubts[r];     \
        in += p.slot_in_stride, index += p.slot_out_stride, position += p.position_stride;                       \
    }
            if (HOPEFUL && carefully) {
#pragma unroll 1
                for (idx k = 0; k < count; k++) TAKE_SLOT(k, k == 0)
            } else {
                TAKE_SLOT(0, true)
#if AHEAD
#pragma unroll 4
#else
#pragma unroll 2
#endif
                for (idx k = 1; k < count; k++) TAKE_SLOT(k, false)
            }
            FOR_EACH_ROW totals[r] = fold_chunk(totals[r], parts[r], count, segment == 0 && done == 0);
        }
    }
    return isfinite(witness);
}

KERNEL resample_folds(PARAMS, TABLE(Axis) kept, TABLE(idx) starts, TABLE(REAL) weights, TABLE(Axis) reduced,
                      OPERAND(in), OPERAND(out) FUSED_ARGUMENTS)
{
    OPEN_FUSED(in, out)
    FOR_EACH_OWN_TASK(task, p) {
        const Point point = locate(kept, task);
        global const idx *tops = starts + p.tile_starts + point.at[AT_Y];
        const idx top = ROWS == 1 ? point.at[AT_Y] : tops[0], height = ROWS == 1 ? 1 : tops[1] - top;
        const idx first = point.at[AT_OUT] + top * p.y_out_stride;
        Column x;
        x.taps = x_taps_of(p, starts, weights, point.at[AT_X]);
        UNROLL for (int k = 0; k < X_TAPS; k++) x.weights[k] = x.taps.weights[k * p.x_tap_pitch];
        // Rows that the set lacks repeat its last.
        Row ys[ROWS];
        FOR_EACH_ROW {
            ys[r].taps = y_taps_of(p, starts, weights, top + min((idx)r, height - 1));
            UNROLL for (int k = 0; k < Y_TAPS; k++) ys[r].weights[k] = ys[r].taps.weights[k];
        }

        global const IN *corner = FIRST(IN, in) + (point.at[AT_IN] + x.taps.start * p.x_in_stride
                                                   + ys[0].taps.start * p.y_in_stride);
        Total totals[ROWS];
        if (!HOPEFUL || !fold(p, reduced, corner, first, height, x, ys, false, totals))
            fold(p, reduced, corner, first, height, x, ys, true, totals);
        FOR_EACH_ROW if (r < height)
            put1(p.fused, first + r * p.y_out_stride, 1, fold_end(totals[r], p.has_initial, p.ending));
    }
}
