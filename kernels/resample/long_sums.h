// Sums of very many taps: BLOCK of them are added plainly, and the blocks with compensation.

#define BLOCK 16

typedef struct { WorkLanes sum, lost; } LongSum;

// Kahan's step, which leaves an infinite sum alone.
INLINE LongSum with_block(const LongSum total, const WorkLanes block)
{
    const WorkLanes term = block - total.lost, next = total.sum + term;
    return (LongSum){next, isfinite(next) ? (next - total.sum) - term : (WorkLanes)(0)};
}

// Whether y's tap k lies outside, under a border that does not show an input there.
#define IS_OUTSIDE(p, y, k) (Y_OUTSIDE >= CONSTANT && (uidx)((y).start + (k)) >= (p).y_period.value)

// 1 or -1 if `count` taps from k on see neighbouring inputs in that direction, and 0 if they all see one input.
#define UNEVEN 2
INLINE int direction_of(const Params p, const Taps y, const idx k, const int count)
{
    if (Y_OUTSIDE == NONE) return 1;
    const idx span = steps_to(Y_OUTSIDE, p.y_period, y.start, k + count - 1) - steps_to(Y_OUTSIDE, p.y_period, y.start, k);
    if (Y_OUTSIDE == REFLECT || Y_OUTSIDE == SYMMETRIC) return span == count - 1 ? 1 : span == 1 - count ? -1 : UNEVEN;
    return span == count - 1 ? 1 : Y_OUTSIDE >= EDGE && span == 0 ? 0 : UNEVEN;
}
