// Reduction with lanes across outputs, for a CPU. A task is a strip of neighbouring outputs. It
// takes one chunk of rows at a time along the whole strip, so memory is read as a few long streams.
// With SPACED access the outputs have gaps between them, or are neighbouring short rows.
//
// Macros: those of reduce.h and for short rows spaced.h, and
//   STRIP  most vectors in a strip

#include "reduce/reduce.h"
#include "reduce/lanes.h"
#include "reduce/team.h"
#include "reduce/across.h"

#ifdef PACKED
#define SHORT_ROWS true
#include "reduce/spaced.h"
#define FOLD_VECTOR fold_rows
#else
#define SHORT_ROWS false
#define FOLD_VECTOR fold_columns
#endif

#define PASS 4  // rows that a wide strip reads side by side

// A vector that overlaps the one before it is written whole if that one is of the same strip.
INLINE void emit_lanes(const Params p, global uchar *out, const Point outer, const idx split,
                       const idx first, const idx vector, const L(Total) lanes)
{
    const idx column = first_column(p, vector);
    if (!p.partial && p.column_out_stride == 1 && column >= first * LANES) {
        const VEC(OUT, LANES) results = L(finish)(p, lanes);
        PUT(LANES, (global OUT *)out + outer.at[AT_OUT] + column, results);
    } else {
        for (int lane = vector * LANES - column; lane < LANES; lane++)
            emit_column(p, out, outer, split, vector, lane, column_total(p, lanes, vector, lane));
    }
}

// Gathers a chunk of a wide strip a few rows at a time. Walking down each column instead would read
// many streams at once, and rows a power of two apart would evict each other from the cache.
INLINE void stream_chunk(const Params p, global const IN *in, const Point outer, const Chunk chunk,
                         const idx first, const idx vectors, L(Part) *parts)
{
    global const IN *row = in + outer.at[AT_IN] + chunk.point.at[AT_IN];
    idx position = chunk.point.at[AT_POSITION];
    const idx spacing = ACCESS == PLAIN ? 1 : p.column_in_stride;
#define TAKE_ROWS(rows)                                                                              \
    {                                                                                                \
        for (idx v = 0; v < vectors; v++) {                                                          \
            global const IN *slot = row + first_column(p, first + v) * spacing;                      \
            L(Part) part = k ? parts[v] : L(begin_at)(p, slot, spacing, position);                   \
            UNROLL for (int r = 0; r < rows; r++, slot += p.in_stride) {                             \
                look_ahead(p, slot, spacing, 0);                                                     \
                part = L(absorb_at)(p, part, slot, spacing, position + r * p.position_stride);       \
            }                                                                                        \
            parts[v] = part;                                                                         \
        }                                                                                            \
        k += rows, row += rows * p.in_stride, position += rows * p.position_stride;                  \
    }
    idx k = 0;
    while (k + PASS <= chunk.count) TAKE_ROWS(PASS)
    while (k < chunk.count) TAKE_ROWS(1)
}

KERNEL reduce_strips(PARAMS, TABLE(Axis) kept, OPERAND(in), OPERAND(out) FUSED_ARGUMENTS)
{
    OPEN_FUSED(in, out)
    global const IN *in = FIRST(IN, in);
    global uchar *out = FIRST(uchar, out);
    L(Part) parts[STRIP];
    L(Total) totals[STRIP];
    FOR_EACH_TASK(task, p) {
        idx split = task;
        idx line = fast_divmod(&split, p.tiles);
        const idx first = fast_divmod(&line, p.pieces) * p.piece_size;
        const idx vectors = min(p.piece_size, (p.columns + LANES - 1) / LANES - first);
        const Point outer = locate(kept, line);
        const bool streamed = !SHORT_ROWS && p.streamed;

        FOR_EACH_UNIT(unit, p, split, 0) {
            const Chunk chunk = chunk_at(p, next_space(kept), unit, 1);
            if (streamed) stream_chunk(p, in, outer, chunk, first, vectors, parts);
            for (idx v = 0; v < vectors; v++) {
                L(Total) total =
                    streamed ? L(seal)(parts[v], chunk.count) : FOLD_VECTOR(p, in, outer, chunk, first + v);
#ifdef HOPEFUL_PARTS
                if (streamed || SHORT_ROWS) {
                    const idx at = outer.at[AT_IN] + chunk.point.at[AT_IN]
                                   + first_column(p, first + v) * p.column_in_stride;
                    total = L(assured)(p, total, in + at, p.in_stride, chunk.count, p.column_in_stride);
                }
#endif
                if (unit > split * p.units_per_split) total = L(merge)(totals[v], total);
                if (unit + 1 < units_end)
                    totals[v] = total;
                else
                    emit_lanes(p, out, outer, split, first, first + v, total);
            }
        }
    }
}
