// Reduction with lanes across outputs, for a CPU. A task is a strip of neighbouring outputs. It
// takes one chunk of rows at a time along the whole strip, so memory is read as a few long streams.
// With SPACED access the lanes are neighbouring short rows.
//
// Macros: those of reduce.h, and
//   STRIP  most vectors in a strip

#include "reduce/reduce.h"
#include "reduce/lanes.h"
#include "reduce/team.h"
#include "reduce/across.h"

INLINE void emit_lanes(const Params p, global uchar *out, const Point outer, const idx split,
                       const idx vector, const L(Total) lanes)
{
    if (is_whole(p, vector))
        emit_whole(p, out, outer, vector, lanes);
    else
        for (int lane = 0; lane < LANES; lane++)
            emit_column(p, out, outer, split, vector, lane, column_total(p, lanes, vector, lane));
}

// Merges a chunk into a wide strip's totals a row at a time. Walking down each column instead would
// read many streams at once, and rows a power of two apart would evict each other from the cache.
INLINE void stream_chunk(const Params p, global const IN *in, const Point outer, const Chunk chunk,
                         const idx first, const idx vectors, L(Total) *totals)
{
    L(Part) parts[STRIP];
    global const IN *row = in + outer.at[AT_IN] + chunk.point.at[AT_IN];
    idx position = chunk.point.at[AT_POSITION];
#define FOR_EACH_VECTOR(statement)                                     \
    for (idx v = 0; v < vectors; v++) {                                \
        const InLanes raw = fetch(row + first_column(p, first + v), 1); \
        const VEC(WORK, LANES) x = LOAD(raw, LANES);                   \
        statement;                                                     \
    }
    FOR_EACH_VECTOR(parts[v] = L(absorb)(L(begin)(x, position), x, position))
    for (idx k = 1; k < chunk.count; k++) {
        row += p.in_stride;
        position += p.position_stride;
        FOR_EACH_VECTOR(parts[v] = L(absorb)(parts[v], x, position))
    }
    for (idx v = 0; v < vectors; v++) totals[v] = L(merge)(totals[v], L(seal)(parts[v], chunk.count));
}

KERNEL reduce_strips(const Params p, TABLE(Axis) kept, OPERAND(in), OPERAND(out))
{
    global const IN *in = FIRST(IN, in);
    global uchar *out = FIRST(uchar, out);
    L(Total) totals[STRIP];
    FOR_EACH_TASK(task, p) {
        idx split = task;
        idx line = peel(&split, p.tiles);
        const idx first = peel(&line, p.pieces) * p.piece_size;
        const idx vectors = min(p.piece_size, (p.columns + LANES - 1) / LANES - first);
        const Point outer = locate(kept, line);

        if (p.units == 1 && !p.streamed) {
            const Chunk chunk = chunk_at(p, next_space(kept), 0, 1);
            for (idx v = first; v < first + vectors; v++)
                emit_lanes(p, out, outer, split, v, fold_columns(p, in, outer, chunk, v));
            continue;
        }
        for (idx v = 0; v < vectors; v++) totals[v] = L(nothing)();
        FOR_EACH_UNIT(unit, p, split, 0) {
            const Chunk chunk = chunk_at(p, next_space(kept), unit, 1);
            if (ACCESS != SPACED && p.streamed)
                stream_chunk(p, in, outer, chunk, first, vectors, totals);
            else
                for (idx v = 0; v < vectors; v++)
                    totals[v] = L(merge)(totals[v], fold_columns(p, in, outer, chunk, first + v));
        }
        for (idx v = 0; v < vectors; v++) emit_lanes(p, out, outer, split, first + v, totals[v]);
    }
}
