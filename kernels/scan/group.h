// Running totals across a work-group, in a fixed order. A few work-items rake a stretch each, and then scan their
// stretches' totals among themselves, so that most of the group spends no instructions on it.
//
// Macros
//   RAKERS   how many do that; a power of two
//   SEVERAL  whether lines may start within the group

#define STRETCH (GROUP / RAKERS)
#define PADDED(item) ((item) + (item) / STRETCH)  // so that the rakers use different banks

#if SEVERAL
typedef struct { Total1 total; int starts; } Span;  // the total is that since the last start of a line

INLINE Span span_of(const Total1 total, const bool starts) { return (Span){total, starts}; }
INLINE Span joined(const Span a, const Span b) { return b.starts ? b : span_of(merge1(a.total, b.total), a.starts); }
#else
typedef struct { Total1 total; } Span;

INLINE Span span_of(const Total1 total, const bool starts) { return (Span){total}; }
INLINE Span joined(const Span a, const Span b) { return span_of(merge1(a.total, b.total), false); }
#endif

typedef struct { Span items[GROUP + RAKERS], stretches[2][RAKERS]; } Shared;

#define GROUP_TOTAL(shared) (shared)->stretches[0][RAKERS - 1].total

// It ends with a barrier. Its results last until the first barrier of the next scan, but for those of `preceding`.
INLINE void scan_group(local Shared *shared, Span own)
{
    const int item = get_local_id(0);
    shared->items[PADDED(item)] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    int side = popcount(RAKERS - 1) & 1;
    if (item < RAKERS) {
        local Span *stretch = shared->items + item * (STRETCH + 1);
        own = stretch[0];
        for (int k = 1; k < STRETCH; k++) stretch[k] = own = joined(own, stretch[k]);
        shared->stretches[side][item] = own;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 1
    for (int distance = 1; distance < RAKERS; distance *= 2, side ^= 1) {
        if (item < RAKERS) {
            if (item >= distance) own = joined(shared->stretches[side][item - distance], own);
            shared->stretches[side ^ 1][item] = own;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// After a scan: the total of the work-items before this one.
INLINE Total1 preceding(local const Shared *shared)
{
    const int item = get_local_id(0);
    Span span = span_of(nothing1(), false);
    if (item >= STRETCH) span = shared->stretches[0][item / STRETCH - 1];
    if (item % STRETCH) span = joined(span, shared->items[PADDED(item) - 1]);
    return span.total;
}
