// What an element's offer costs at a position, and where one offer takes over from another.

#define EUCLIDEAN 0
#define TAXICAB 1
#define CHESSBOARD 2

typedef struct { idx at; COST cost; } Offer;

INLINE COST further(const COST cost, const idx steps, const COST spacing)
{
#if METRIC == TAXICAB
    return cost + (COST)abs(steps);
#elif METRIC == CHESSBOARD
    return max(cost, (COST)abs(steps));
#else
    const COST length = SPACED ? (COST)steps * spacing : (COST)steps;
    return cost + length * length;
#endif
}

INLINE COST cost_at(const Params p, const Offer offer, const idx at)
{
    return further(offer.cost, offer.at - at, VALUE(COST, p.spacing));
}

// takeover: the first position at which b, which lies after a, is cheaper. It may be a guess from `near`.
// is_hidden: whether no position prefers v to both of its neighbours in a band.
#if METRIC == EUCLIDEAN
INLINE long takeover(const Params p, const Offer a, const Offer b, const idx near)
{
#if SPACED
    const COST spacing = VALUE(COST, p.spacing);
    const COST steps = (cost_at(p, b, near) - cost_at(p, a, near)) / (2 * spacing * spacing * (b.at - a.at));
#else
    const float steps = (float)((long)cost_at(p, b, near) - (long)cost_at(p, a, near)) / (2.0f * (b.at - a.at));
#endif
    return near + 1 + (long)floor(clamp((float)steps, -0x1p60f, 0x1p60f));
}

INLINE bool is_hidden(const Params p, const Offer u, const Offer v, const Offer w)
{
#if SPACED
    const COST a = (v.at - u.at) * VALUE(COST, p.spacing), b = (w.at - v.at) * VALUE(COST, p.spacing), c = a + b;
    return c * v.cost - b * u.cost - a * w.cost > a * b * c;
#else
    const uint a = v.at - u.at, b = w.at - v.at, c = a + b;
    return (ulong)c * v.cost > (ulong)b * u.cost + (ulong)a * w.cost + a * b * c;
#endif
}
#else
INLINE long takeover(const Params p, const Offer a, const Offer b, const idx near)
{
    const long gap = b.at - a.at, rise = (long)b.cost - a.cost;
#if METRIC == TAXICAB
    return rise >= gap ? LONG_MAX : rise < -gap ? LONG_MIN : a.at + (gap + rise) / 2 + 1;
#else
    return 1 + (rise >= 0 ? a.at + max((long)b.cost, gap / 2) : min(b.at - (long)a.cost, a.at + gap / 2));
#endif
}

INLINE bool is_hidden(const Params p, const Offer u, const Offer v, const Offer w)
{
    return takeover(p, u, v, 0) >= takeover(p, v, w, 0);
}
#endif
