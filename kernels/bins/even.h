// Finding a value's bin among edges that are about evenly spaced, with hardly a look at them.
//
// A value's place is its distance from the first edge, in bins. However that is rounded, it never falls as the value
// rises. So if the place of every edge is within a margin of its number, a value's place tells its nearest edge, and
// unless it lies within that margin, also on which side of it the value is.

typedef struct { EDGE low, high; float scale, margin; } Ruler;

#if FLOATING
#define DISTANCE(n, x, from) TO(float, n, (x) - (from))
#else
#define DISTANCE(n, x, from) (TO(float, n, x) - (float)(from))
#endif
#define PLACE(n, ruler, x) (DISTANCE(n, x, (ruler).low) * (ruler).scale)

#define ROUNDER 0x1.8p23f  // a sum with it has an integer in its lowest bits
#define IS_EVEN(ruler) ((ruler).margin < 0.4f)

// With the margin that the edges first, first + step, ... need. It has room for a product that is not rounded.
INLINE Ruler ruler_of(const Params p, global const uchar *edges, const idx first, const idx step)
{
    Ruler ruler = {EDGE_AT(0), EDGE_AT(p.between_edges), 0, 1};
    if (p.between_edges > p.share) return ruler;
    ruler.scale = p.between_edges / DISTANCE(1, ruler.high, ruler.low);
    float worst = 0;
#pragma clang loop vectorize(disable)
    for (idx k = first; k <= p.between_edges; k += step) {
        const float error = fabs(PLACE(1, ruler, EDGE_AT(k)) - k);
        worst = error < 1 ? max(worst, error) : 1;
    }
    ruler.margin = worst + p.between_edges * 0x1p-22f;
    return ruler;
}
