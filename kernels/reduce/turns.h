// The loop over one chunk, for a CPU. Four Parts take turns where they can, so that no step waits for the
// one before it.
//
// Macros
//   ALONG_RUN  if defined, the slots are neighbours in memory

INLINE W(Part) W(begin_at)(const Params p, global const IN *slot, const idx spacing, const idx position)
{
    const InLanes x = READ_SLOT(slot, spacing);
    return W(begin)(LOAD(x, N), position);
}

INLINE W(Part) W(absorb_at)(const Params p, const W(Part) part, global const IN *slot, const idx spacing,
                            const idx position)
{
    const InLanes x = READ_SLOT(slot, spacing);
    return W(absorb)(part, LOAD(x, N), position);
}

// Prefetches for a slot, which is the `turn`th of four. Lone elements take so long to read that the
// processor keeps up by itself.
INLINE void look_ahead(const Params p, global const IN *slot, const idx spacing, const int turn)
{
    const int line = 64 / sizeof(IN);
#ifdef ALONG_RUN
    if (turn * N % line) return;
#endif
    if (N > 1 && ACCESS == PLAIN)
        UNROLL for (int at = 0; at < N; at += line) READ_AHEAD(slot + p.ahead + at);
    if (N > 1 && ACCESS == SPACED && spacing < line)
        _Pragma("unroll 1") for (int at = 0; at < N * spacing; at += line) READ_AHEAD(slot + p.ahead + at);
}

INLINE W(Total) W(fold_fast)(const Params p, global const IN *slot, const idx stride, const idx count,
                             const idx position, const idx position_stride, const idx spacing,
                             global const IN *last)
{
#define ABSORB(part, turn)                                                                  \
    look_ahead(p, next + turn * (long)stride, spacing, turn),                               \
    part = W(absorb_at)(p, part, next + turn * (long)stride, spacing, position + (k + turn) * position_stride)
    global const IN *next = slot;
    W(Part) a = W(begin_at)(p, slot, spacing, position);
    idx k = 0;
#if defined(JOINS) || defined(JOINS_ROUNDED)
    if (count >= 16) {
        W(Part) b = a, c = a, d = a;
#pragma unroll 1
        for (; k + 4 <= count; k += 4, next += 4 * (long)stride)
            ABSORB(a, 0), ABSORB(b, 1), ABSORB(c, 2), ABSORB(d, 3);
        a = W(join)(W(join)(a, b), W(join)(c, d));
    }
#pragma unroll 1
#else
#pragma unroll 4
#endif
    for (; k < count; k++, next += stride) ABSORB(a, 0);
    return ASSURED(W(assured), W(seal)(a, count), slot, stride, count, spacing);
#undef ABSORB
}
