// Counts on a CPU. A work-item has a table of its own, and a second launch adds those up. It finds the cells of a block
// of values in vectors, and then counts them. Neighbours count in different copies of a small table, so that none waits
// for another that is equal. A value without a bin counts in one of LANES cells after the bins.
//
// Macros: those of bins.h

#include "bins/bins.h"

#define BLOCK 256
#define AS_WRITTEN _Pragma("clang loop vectorize(disable) unroll(disable)")
#define EACH_LANE UNROLL for (int lane = 0; lane < LANES; lane++)

typedef VEC(INDEX, LANES) Cells;
typedef VEC(VALUE_TYPE, LANES) Values;

#ifdef EDGES
INLINE Values edges_at(const Params p, global const uchar *edges, const Cells numbers)
{
    const Cells at = numbers * p.edge_stride;
    const VEC(EDGES, LANES) found = LOOKED_UP(EDGES, LANES, ((global const EDGES *)edges), at);
    return LOAD_EDGE(found, LANES);
}

// A bisection for all values of a block, a level at a time, so that no step waits for the one before it.
INLINE void search_block(const Params p, global const uchar *edges, const Values *x, Cells *bins)
{
    AS_WRITTEN for (int k = 0; k < BLOCK / LANES; k++) bins[k] = 0;
    AS_WRITTEN for (idx left = p.between_edges; left > 1; left -= left / 2)
        AS_WRITTEN for (int k = 0; k < BLOCK / LANES; k++)
            bins[k] += TO(INDEX, LANES, edges_at(p, edges, bins[k] + left / 2) <= x[k]) & left / 2;
}

INLINE Cells measured(const Params p, global const uchar *edges, const Ruler ruler, const Values x)
{
    typedef VEC(int, LANES) Ints;
    const Ints is_inside = TO(int, LANES, (x >= ruler.low) & (x <= ruler.high));
    const VEC(float, LANES) place = PLACE(LANES, ruler, x), rounded = place + ROUNDER;
    const VEC(float, LANES) beyond = place - (rounded - ROUNDER);
    const Ints nearest = (AS(int, LANES, rounded) - as_int(ROUNDER)) & is_inside;
    Ints is_below = beyond < 0;
    if (any(is_inside & (fabs(beyond) <= ruler.margin)))
        is_below = TO(int, LANES, x < edges_at(p, edges, TO(INDEX, LANES, nearest))) | (nearest == (int)p.between_edges);
    return TO(INDEX, LANES, is_inside ? nearest + is_below : (Ints)(-1));
}
#endif

// The bins from `first` to `end`, and the greatest value if it is among them.
INLINE void add_up(const Params p, global const uint *tables, global ulong *result, const idx first, const idx end)
{
    const idx length = p.copies * p.pitch, last = min(end, p.bins);
    for (long k = first; k < last; k++) result[k] = tables[k];
    AS_WRITTEN for (idx row = 1; row < p.rows; row++)
        for (long k = first; k < last; k++) result[k] += tables[row * length + k];
    if (p.surveys && end > p.bins) {
        uint greatest = 0;
        AS_WRITTEN for (idx row = 0; row < p.rows; row++) greatest = max(greatest, tables[row * length + p.bins]);
        result[p.bins] = greatest;
    }
}

INLINE void count_stretch(const Params p, global const IN *values, global const uchar *edges, global uchar *lines_base,
                          const long lines_offset, global uint *table, idx at, const idx end)
{
    for (long k = 0; k < p.copies * p.pitch; k++) table[k] = 0;
    Cells spare, copy;
    EACH_LANE LANE(idx, spare, lane) = p.bins + lane, LANE(idx, copy, lane) = (lane & (p.copies - 1)) * p.pitch;
#ifdef EDGES
    const Ruler ruler = ruler_of(p, edges, 0, 1);
#else
    Values greatest = 0;
#endif

    for (; at + BLOCK <= end; at += BLOCK) {
        union { Cells vectors[BLOCK / LANES]; uidx each[BLOCK]; } cells;
#ifdef EDGES
        if (!IS_EVEN(ruler)) {
            Values block[BLOCK / LANES];
            AS_WRITTEN for (int k = 0; k < BLOCK / LANES; k++) {
                const InLanes elements = READ_LANES(at + k * LANES);
                block[k] = LOAD(elements, LANES);
            }
            search_block(p, edges, block, cells.vectors);
        }
#endif
        Cells lowest = p.pitch, highest = 0;
        AS_WRITTEN for (int k = 0; k < BLOCK / LANES; k++) {
            if (ACCESS != SPACED)
                UNROLL for (int ahead = 0; ahead < sizeof(InLanes); ahead += 64)
                    READ_AHEAD(values + at + k * LANES + (4096 + ahead) / sizeof(IN));
            const InLanes elements = READ_LANES(at + k * LANES);
            const Values x = LOAD(elements, LANES);
#ifdef EDGES
            Cells cell;
            if (IS_EVEN(ruler)) cell = measured(p, edges, ruler, x);
            else cell = TO(INDEX, LANES, (x >= ruler.low) & (x <= ruler.high)) ? cells.vectors[k] : (Cells)(-1);
#else
            greatest = max(greatest, x);
            Cells cell = TO(INDEX, LANES, x) | TO(INDEX, LANES, x >= (VALUE_TYPE)p.bins);
#endif
            if (LINED) {
                Cells line;
                EACH_LANE LANE(idx, line, lane) = LINE_AT(at + k * LANES + lane);
                cell = (line | cell) < 0 ? (Cells)(-1) : line * p.line_bins + cell;
            }
            lowest = min(lowest, cell), highest = max(highest, cell + 1);
            cells.vectors[k] = (cell < 0 ? spare : cell) + copy;
        }
#ifndef EDGES
        if (p.surveys && any(greatest >= (VALUE_TYPE)p.bins)) continue;  // nobody will look at the counts
#endif
        if (all((lowest == lowest.s0) & (highest == lowest.s0 + 1))) {
            table[cells.each[0]] += BLOCK;
            continue;
        }
#pragma clang loop vectorize(disable) unroll_count(8)
        for (int k = 0; k < BLOCK; k++) table[cells.each[k]]++;
    }
    AS_WRITTEN for (; at < end; at++) {
        const IN element = READ_ONE(at);
        const VALUE_TYPE x = LOAD(element, 1);
        const idx bin = SEARCHED(x), line = LINE_AT(at);
        if ((bin | line) >= 0) table[line * p.line_bins + bin]++;
#ifndef EDGES
        greatest.s0 = max(greatest.s0, x);
#endif
    }

    AS_WRITTEN for (idx other = 1; other < p.copies; other++)
        for (long k = 0; k < p.bins; k++) table[k] += table[other * p.pitch + k];
#ifndef EDGES
    table[p.bins] = 0;
    EACH_LANE table[p.bins] = max(table[p.bins], SATURATED(LANE(VALUE_TYPE, greatest, lane)));
#endif
}

// A work-item that is alone also does the work of the second launch, and its share covers the bins too.
KERNEL bins_tables(PARAMS, OPERAND(values), OPERAND(edges), OPERAND(lines), OPERAND(tables), OPERAND(result)
                   FUSED_ARGUMENTS)
{
    OPEN_FUSED(values, tables)
    const idx group = get_group_id(0), first = group * p.share;
    if (!p.is_extra)
        count_stretch(p, FIRST(IN, values), FIRST(uchar, edges), lines_base, lines_offset,
                      FIRST(uint, tables) + group * p.copies * p.pitch, first, min(first + p.share, p.size));
    if (p.is_extra || p.is_alone) add_up(p, FIRST(uint, tables), FIRST(ulong, result), first, first + p.share);
}
