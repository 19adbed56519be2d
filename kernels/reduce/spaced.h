// For a CPU: lanes that are neighbouring rows, each of them contiguous. Four elements are read from
// every row and transposed in registers, which is several times faster than picking them one by one.
// A chunk is a whole row, so that its memory is passed only once.
//
// Macros
//   PART_LENGTH  most elements that a Part may take
//   PACKED       the length of rows that have only a few elements and no gap between them; or else 0

// Prefetches as much memory as `count` elements of each row take.
INLINE void prefetch_rows(const Params p, global const IN *ahead, const int count)
{
    UNROLL for (int at = 0; at < count * LANES; at += 64 / sizeof(IN)) READ_AHEAD(ahead + at);
}

#if PACKED
INLINE L(Total) fold_rows(const Params p, global const IN *in, const Point outer, const Chunk chunk,
                          const idx vector)
{
    in += outer.at[AT_IN] + chunk.point.at[AT_IN] + first_column(p, vector) * PACKED;
    prefetch_rows(p, in + p.ahead, PACKED);
    InLanes whole[PACKED];
    UNROLL for (int k = 0; k < PACKED; k++) whole[k] = READ_RUN(LANES, in + k * LANES);
    L(Part) part;
    UNROLL for (int k = 0; k < PACKED; k++) {
        const idx position = chunk.point.at[AT_POSITION] + k * p.position_stride;
        InLanes x;
        UNROLL for (int lane = 0; lane < LANES; lane++)
            LANE(IN, x, lane) = LANE(IN, whole[(lane * PACKED + k) / LANES], (lane * PACKED + k) % LANES);
        if (k == 0) part = L(begin)(LOAD(x, LANES), position);
        part = L(absorb)(part, LOAD(x, LANES), position);
    }
    return L(seal)(part, PACKED);
}
#else
typedef struct { InLanes column[4]; } Quad;

INLINE Quad fetch_quad(const Params p, global const IN *slot, const idx spacing)
{
#define ROWS4(k) READ_RUN(4, slot + (k) * spacing)
#define ROWS8(k) ROWS4(k), ROWS4((k) + 1)
#define ROWS16(k) ROWS8(k), ROWS8((k) + 2)
#define QUARTER(k) (InLanes)(CAT(ROWS, LANES)((k) * LANES / 4))
    const InLanes a = QUARTER(0), b = QUARTER(1), c = QUARTER(2), d = QUARTER(3);
    const InLanes even[2] = {(InLanes)(a.even, b.even), (InLanes)(c.even, d.even)};
    const InLanes odd[2] = {(InLanes)(a.odd, b.odd), (InLanes)(c.odd, d.odd)};
    return (Quad){{(InLanes)(even[0].even, even[1].even), (InLanes)(odd[0].even, odd[1].even),
                   (InLanes)(even[0].odd, even[1].odd), (InLanes)(odd[0].odd, odd[1].odd)}};
}

// Folds `count` elements of each row, and reads up to three more if they are `spare`. If the rows lie
// close together, the memory at `ahead` is prefetched at the rate at which they are read.
INLINE L(Total) fold_part(const Params p, global const IN *slot, const idx count, const idx position,
                          const bool spare, global const IN *ahead)
{
    const idx spacing = p.column_in_stride;
    L(Part) part;
    idx k = 0;
#pragma unroll 1
    for (; k + (spare ? 0 : 3) < count; k += 4) {
        const Quad quad = fetch_quad(p, slot + k, spacing);
        if (p.ahead) prefetch_rows(p, ahead + k * LANES, 4);
        if (k == 0) part = L(begin)(LOAD(quad.column[0], LANES), position);
        UNROLL for (int j = 0; j < 4; j++)
            if (k + j < count)
                part = L(absorb)(part, LOAD(quad.column[j], LANES), position + (k + j) * p.position_stride);
    }
#pragma unroll 1
    for (; k < count; k++) {
        if (k == 0) part = L(begin_at)(p, slot, spacing, position);
        part = L(absorb_at)(p, part, slot + k, spacing, position + k * p.position_stride);
    }
    return L(seal)(part, count);
}

INLINE L(Total) fold_rows(const Params p, global const IN *in, const Point outer, const Chunk chunk,
                          const idx vector)
{
    const idx first = outer.at[AT_IN] + chunk.point.at[AT_IN] + first_column(p, vector) * p.column_in_stride;
    const bool spare = first + (LANES - 1) * p.column_in_stride + chunk.count + 2 <= p.last;
    L(Total) total;
#pragma unroll 1
    for (idx k = 0; k < chunk.count; k += PART_LENGTH) {
        const L(Total) more = fold_part(p, in + first + k, min(chunk.count - k, (idx)PART_LENGTH),
                                        chunk.point.at[AT_POSITION] + k * p.position_stride, spare,
                                        in + first + p.ahead + k * LANES);
        total = k ? L(merge)(total, more) : more;
    }
    return total;
}
#endif
