// The x taps of lines.cl: from a line of inputs to one of sums, for a strip and a piece of its taps from `tap` on.

#ifdef SLIDING
// All outputs have the same weights, so vectors need no regard to pixels here either.
INLINE Strip strip_from(const Span *columns, const int start, const int stop, const idx taps)
{
    if (start >= stop) return (Strip){start, start, 0, 0, 0};
    return (Strip){start, stop, taps, columns[start].first, columns[stop - 1].first};
}

INLINE idx piece_of(const Strip strip) { return MOST_COLUMNS - WIDTH; }

#define copies_line(p, image, columns, strip) false
#define spread_weights(p, image, columns, strip, tap, piece, spread) (void)0

INLINE void blend_x(const Params p, const Image image, const Span *columns, const Strip strip, const idx tap,
                    const idx piece, const Pack *spread, const WORK *line, WORK *sums)
{
    const int count = strip.stop - strip.start, taps = min(piece, strip.taps - tap);
    ENTRIES(REAL) weights = image.x.ruler.weights + tap;
    for (size_t done = 0; done < count * PIXEL; done += 4 * LANES) {
        WorkLanes own[4];
        UNROLL for (int v = 0; v < 4; v++) own[v] = tap ? VLOAD(LANES)(v, sums + done) : (WorkLanes)(NO_SUM);
#pragma unroll 1
        for (size_t k = 0; k < taps; k++)
            UNROLL for (int v = 0; v < 4; v++)
                own[v] = ADD_TAP(own[v], weights[k], VLOAD(LANES)(v, line + done + k * PIXEL));
        UNROLL for (int v = 0; v < 4; v++) VSTORE(LANES)(own[v], v, sums + done);
    }
    for (int k = 0; p.mode == RENORMALIZE && tap + taps == strip.taps && k < count; k++)
        EACH_CHANNEL sums[k * PIXEL + c] *= columns[strip.start + k].scale;
}
#else
INLINE idx piece_of(const Strip strip)
{
    return min((strip.taps + PACK_TAPS - 1) / PACK_TAPS, (idx)min(PACKS, MOST_COLUMNS / PACK_TAPS)) * PACK_TAPS;
}

// From column `start` on, an even share of those before `stop` that fits.
INLINE Strip strip_from(const Span *columns, const int start, const int stop, const idx taps)
{
    Strip strip = {start, start, taps, 0, 0};
    if (start >= stop) return strip;
    const idx piece = piece_of(strip), first = columns[start].first;
    int count = min(stop - start, (int)(PACKS * PACK_TAPS / piece));
    while (abs(columns[start + count - 1].first - first) > MOST_COLUMNS - piece) count--;
    const int strips = (stop - start + count - 1) / count;
    strip.stop += (stop - start + strips - 1) / strips;
    strip.left = min(first, columns[strip.stop - 1].first);
    strip.right = max(first, columns[strip.stop - 1].first);
    return strip;
}

// Whether its sums are its inputs, as in a recipe's pass along y.
INLINE bool copies_line(const Params p, const Image image, const Span *columns, const Strip strip)
{
    bool copies = strip.taps == 1;
#pragma unroll 1
    for (int k = strip.start; copies && k < strip.stop; k++) {
        const Span x = columns[k];
        copies = x.first == strip.left + k - strip.start && tap_weight(p, image.x.ruler, x, 0) == 1 << TERM_SHIFT;
    }
    return copies;
}

INLINE void spread_weights(const Params p, const Image image, const Span *columns, const Strip strip, const idx tap,
                           const idx piece, Pack *spread)
{
    for (int column = strip.start; column < strip.stop; column++) {
        const Span x = columns[column];
        REAL listed[WEIGHT_LANES];
#pragma unroll 1
        for (idx k = 0; k < piece; k += PACK_TAPS, spread++) {
            if (k % WEIGHT_LANES == 0) list_weights(p, image.x, x, tap + k, listed);
            *spread = 0;
            UNROLL for (int own = 0; own < PACK_TAPS; own++)
                EACH_CHANNEL ((WORK *)spread)[own * PIXEL + c] = listed[k % WEIGHT_LANES + own];
        }
    }
}

// The first PIXEL lanes get the totals of their channels.
INLINE VEC(WORK, 4) folded(const Pack terms)
{
    if (PIXEL == 3) return terms.lo + terms.s3456;
    const VEC(WORK, 4) fours = terms.lo + terms.hi, twos = fours + fours.s2323;
    return PIXEL == 4 ? fours : PIXEL == 2 ? twos : twos + twos.s1111;
}

INLINE void blend_packs(const Span *columns, const Strip strip, const bool adds, const size_t packs, const Pack *spread,
                        const WORK *line, WORK *sums)
{
    for (const Span *x = columns + strip.start; x < columns + strip.stop; x++, sums += PIXEL, spread += packs) {
        const WORK *from = line + (size_t)(x->first - strip.left) * PIXEL;
        Pack terms = NO_SUM;
        for (size_t k = 0; k < packs; k++)
            terms = ADD_TAP(terms, spread[k], VLOAD(PACK)(0, from + k * PACK_TAPS * PIXEL));
        VEC(WORK, 4) total = folded(terms);
        if (adds) EACH_CHANNEL sums[c] += LANE(WORK, total, c);
        else VSTORE(4)(total, 0, sums);
    }
}

INLINE void blend_x(const Params p, const Image image, const Span *columns, const Strip strip, const idx tap,
                    const idx piece, const Pack *spread, const WORK *line, WORK *sums)
{
    const size_t packs = piece / PACK_TAPS;
    if (tap == 0 && packs == 1) blend_packs(columns, strip, false, 1, spread, line, sums);
    else if (tap == 0 && packs == 2) blend_packs(columns, strip, false, 2, spread, line, sums);
    else if (tap == 0 && packs == 3) blend_packs(columns, strip, false, 3, spread, line, sums);
    else if (tap == 0 && packs == 4) blend_packs(columns, strip, false, 4, spread, line, sums);
    else blend_packs(columns, strip, tap > 0, packs, spread, line, sums);
}
#endif
