// A task takes LANES lines, one in each lane of its vectors. The network is a table, so one build serves any length.
//
// Macros
//   LANES  a vector's width
//   ROOM   a bound on the length

#define OWN_PARAMS idx pick_stride, count_stride, exchanges;

#include "sort/picking.h"

#define AHEAD (256 / sizeof(Element))  // of neighbouring lines, whose elements lie in too many streams for a CPU

typedef VEC(WORD, LANES) Keys;

// Where each of the lines from `first` on starts. Lanes after the last line repeat it. True if they are neighbours.
INLINE bool locate_lanes(const Params p, ENTRIES(Axis) lines, const idx first, private Point *origins)
{
    if (p.lines.value >= LANES) {
        const Axis fastest = lines[1];
        idx row = first;
        if (fast_divmod(&row, fastest.size) + LANES <= fastest.size.value) {
            const Point origin = locate(lines, first);
            UNROLL for (int lane = 0; lane < LANES; lane++) {
                origins[lane].at[IN] = origin.at[IN] + lane * fastest.stride[IN];
                origins[lane].at[OUT] = origin.at[OUT] + lane * fastest.stride[OUT];
            }
            return fastest.stride[IN] == 1;
        }
    }
    for (int lane = 0; lane < LANES; lane++) origins[lane] = locate(lines, min(first + lane, p.lines.value - 1));
    return false;
}

KERNEL sort_pick_lanes(const Params p, TABLE(Axis) lines, TABLE(uchar) pairs, OPERAND(in), OPERAND(places),
                       OPERAND(out))
{
    Keys keys[ROOM];
    Point origins[LANES];
    FOR_EACH_TASK(task, p) {
        if (locate_lanes(p, lines, task * LANES, origins)) {
            for (int at = 0; at < p.length; at++) {
                global const Element *from = FIRST(Element, in) + origins[0].at[IN] + at * p.in_stride;
                PREFETCH(from + AHEAD);
                keys[at] = TO(WORD, LANES, VLOAD(LANES)(0, from));
            }
        } else {
            for (int at = 0; at < p.length; at++) {
                global const Element *from = FIRST(Element, in) + at * p.in_stride;
                UNROLL for (int lane = 0; lane < LANES; lane++) LANE(WORD, keys[at], lane) = from[origins[lane].at[IN]];
            }
        }
        Keys counts = (WORD)p.length;
        for (int at = 0; at < p.length; at++) {
            keys[at] = ORDERED(LANES, keys[at]);
            if (KIND == FLOATS) counts += AS(WORD, LANES, keys[at] == HIGHEST);  // a true lane is -1
        }
        for (int k = 0; k < p.exchanges; k++) {
            const int a = pairs[2 * k], b = pairs[2 * k + 1];
            const Keys first = keys[a], second = keys[b];
            keys[a] = min(first, second);
            keys[b] = max(first, second);
        }
        for (idx pick = 0; pick < p.kept; pick++) {
            global Element *to = FIRST(Element, out) + pick * p.out_stride;
            UNROLL for (int lane = 0; lane < LANES; lane++) {
                const Key key = LANE(WORD, keys[PLACE(pick, LANE(WORD, counts, lane))], lane);
                to[origins[lane].at[OUT]] = ELEMENT_OF(key);
            }
        }
    }
}
