// The points of a grid, whose coordinates run from -1 to 1. They are scaled in PyTorch's steps, so its ties stay ties.
//
// Macros
//   PAIRS  whether the grid is of floats, and a row of it is x, y, x, y, ... without gaps

// Of the `count` points that start at `map`. The other lanes repeat the last.
INLINE void find_footing(Footing *footing, const Params p, global const MAP *map, const int count)
{
    Reals given[RANK];
#if PAIRS
    if (count == W) {
        const Reals low = VLOAD(W)(0, map), high = VLOAD(W)(1, map);
        given[0] = (Reals)(low.even, high.even), given[1] = (Reals)(low.odd, high.odd);
    } else
#endif
    EVERY_LANE EVERY_AXIS {
        const MAP entry = map[min(lane, count - 1) * p.x_map + k * p.k_map];
        LANE(REAL, given[k], lane) = LOAD_MAP(entry);
    }
    EVERY_AXIS {
        const REAL n = LENGTH(k), span = LENGTH(k) - p.align_corners;
        Reals place = fma(given[k] + 1, (Reals)(span / 2), (Reals)(p.align_corners ? 0.0f : -0.5f));
        if (p.mode == EDGE) place = place < -2 ? (Reals)-2 : place > n + 1 ? (Reals)(n + 1) : place;
        place = OR_LOST(place);
#if TAPS == 1
        Reals near = rint(place);
        if (p.mode == SYMMETRIC) {  // a tie goes to the even element after it is mirrored, which makes even of odd
            const Reals laps = floor((place + 0.5f) / n) / 2;
            near = ((fabs(place - near) == 0.5f) & (laps != floor(laps))) ? place + (place - near) : near;
        }
        footing->cell[k] = TO(int, W, near);
#else
        set_cells(footing, k, 0, place);
#endif
    }
}
