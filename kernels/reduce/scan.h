// What the scans share: running totals along a line, with the reducers of fold.h.
//
// A line of p.slots elements is cut into pieces of p.piece_size, and a task is one piece. If there are
// several, a first launch with p.partial set writes each piece's Total, and the second starts each piece
// from the Totals before it.
//
// Macros: those of reduce.h, and
//   COMPACT  0: write the running totals; 1: write the position of each element that is not zero where
//            its running total says, into an array of p.outputs

#define AT_PIECE 2   // which piece of its line a task is
#define AT_TOTALS 3  // where the Totals of its line start; they are p.split_stride apart

#define EMPTY_SUM (-0.0f)  // so that negative zeros add up to one

#include "reduce/reduce.h"

// What the running total `total` gives at `along`, where the element is x. Like NumPy, a line starts with
// its first element as it is.
INLINE OUT running(const Params p, const Total1 total, const WORK x, const idx along)
{
#if COMPACT
    return x ? finish1(p, total) : 0;
#else
    if (along == 0) return finish1(p, only1(TO(TOTAL, 1, x), 1));
    return finish1(p, total);
#endif
}

INLINE void put(const Params p, global OUT *line, const idx along, const OUT value)
{
#if COMPACT
    if (value > 0 && value <= p.outputs) line[value - 1] = along;
#else
    line[along * p.position_stride] = value;
#endif
}

#define PIECE_TOTAL(point, piece) \
    FIRST(Partial, totals)[point.at[AT_TOTALS] + (piece) * p.split_stride].total
