// The x taps on a CPU: from a private line of inputs to one of sums, whose pixels have no gaps.
//
// Macros
//   WINDOWS  if not 0, a register of sums is made at a time, with no regard to pixels: its inputs for
//            one tap lie in this many neighbouring registers, from which they are permuted
//   LANE_INDEX  the signed integer as wide as WORK
//   PACK     the lanes of such a register. Otherwise the vector width across one pixel's channels.
//   QUADS    if not 0, the elements from one pixel to the next, which are at most 4. Then vectors
//            run along the taps as well if there are more than 4, whose number is then a multiple of 4.
//   SLIDING  whether it is a convolution of pixels that have no gaps between them, but near the border
//
// Of more than 4 taps that are not SLIDING, tap k goes to total k % 4 and those are added as (0 + 2) + (1 + 3).
// Others are added in order. So neither the way that is taken nor the ends of tiles show in a result.

typedef VEC(WORK, PACK) WorkPack;
typedef VEC(WORK, 16) Work16;
#define SPARE 64  // vectors may reach this far past the elements in use

// Before a loop over taps: it is unrolled just if their number is known.
#define PRAGMA(text) _Pragma(#text)
#define UNROLL_TAPS(taps) PRAGMA(unroll (taps > 0 ? taps : 1))

#define IN_TURNS(count) (X_TAPS == ANY && !SLIDING && (count) > 4)

// Intel's compiler adds the scalars of a loop with one exit up in another order.
#define FOR_TAPS_IN_ORDER(k, count, step) \
    PRAGMA(unroll 1) for (idx k = 0;;) {  \
        step;                             \
        if (++k == (count)) break;        \
        step;                             \
        if (++k == (count)) break;        \
    }

// Adds TAP(sum, k) to `sum` for every x tap k.
#if X_TAPS == ANY
#define ADD_X_TAPS(sum, TAP)                           \
    do {                                               \
        if (!IN_TURNS(p.x_taps)) {                     \
            FOR_TAPS_IN_ORDER(k, p.x_taps, sum = TAP(sum, k)); \
            break;                                     \
        }                                              \
        WorkPack second = NO_SUM;                      \
        WorkPack third = second, fourth = second;      \
        PRAGMA(unroll 1) for (idx k = 0;; k += 4) {    \
            sum = TAP(sum, k);                         \
            if (k + 1 == p.x_taps) break;              \
            second = TAP(second, k + 1);               \
            if (k + 2 == p.x_taps) break;              \
            third = TAP(third, k + 2);                 \
            if (k + 3 == p.x_taps) break;              \
            fourth = TAP(fourth, k + 3);               \
            if (k + 4 == p.x_taps) break;              \
        }                                              \
        sum = (sum + third) + (second + fourth);       \
    } while (0)
#else
#define ADD_X_TAPS(sum, TAP) UNROLL for (idx k = 0; k < X_COUNT(p); k++) sum = TAP(sum, k)
#endif

#if WINDOWS
// The entry of a register of sums. It is followed by their weights for each tap, then their shares.
// Each index is 256 times where the first window begins in the line, plus the lane's input from there.
typedef VEC(LANE_INDEX, PACK) Indices;

// Compilers make one instruction of this, and dozens of `shuffle`.
INLINE WorkPack permuted(const WorkPack x, const Indices lanes)
{
#define PERMUTED2(l) x[(l).s0], x[(l).s1]
#define PERMUTED4(l) PERMUTED2((l).lo), PERMUTED2((l).hi)
#define PERMUTED8(l) PERMUTED4((l).lo), PERMUTED4((l).hi)
#define PERMUTED16(l) PERMUTED8((l).lo), PERMUTED8((l).hi)
#ifdef __clang__
    return (WorkPack)(CAT(PERMUTED, PACK)(lanes));
#else
    return shuffle(x, CAT(as_u, VEC(LANE_INDEX, PACK))(lanes));
#endif
}

INLINE WorkPack add_window(const WorkPack sum, const WorkPack weights, const WORK *window, ENTRIES(Indices) entry)
{
    // A compiler that moves the lanes out of a loop no longer sees a permutation.
    const Indices indices = X_TAPS == ANY ? *(global const volatile Indices *)entry : *entry;
    const Indices lanes = indices & (PACK - 1);
    WorkPack x = permuted(VLOAD(PACK)(0, window), lanes);
    UNROLL for (int w = 1; w < WINDOWS; w++)
        x = (*entry & (255 & -PACK)) == w * PACK ? permuted(VLOAD(PACK)(w, window), lanes) : x;
    return ADD_TAP(sum, weights, x);
}

INLINE void blend_windows(const Params p, ENTRIES(WorkPack) entry, const WORK *from, WORK *to, const idx count)
{
    for (idx done = 0; done < count; done += PACK, entry += 1 + X_COUNT(p) + BORDER) {
        const WORK *window = from + (*(global const LANE_INDEX *)entry >> 8);
        WorkPack sum = NO_SUM;
        if (BORDER) sum = entry[1 + X_COUNT(p)] != 0 ? entry[1 + X_COUNT(p)] * VALUE(WORK, p.value) : sum;
#define WINDOW_TAP(sum, k) add_window(sum, entry[1 + (k)], window + (k) * p.x_in_stride, (global const Indices *)entry)
        ADD_X_TAPS(sum, WINDOW_TAP);
        *(WorkPack *)(to + done) = sum;
    }
}
#endif

#if QUADS == 1
// Blends as many whole vectors of outputs as fit, and returns where it stopped.
INLINE idx blend_quads(const Params p, ENTRIES(idx) starts, ENTRIES(REAL) weights, const WORK *from,
                       const idx left, WORK *to, idx column, const idx end)
{
    global const idx *start = starts + p.x_starts;
    // With eight taps, the weights of four outputs are two whole vectors.
#pragma unroll 1
    for (; !X_SHARED && X_COUNT(p) == 8 && column + 4 <= end; column += 4, to += 4) {
#define EIGHT(i) VLOAD(8)(0, from + ((ptrdiff_t)start[(size_t)column + i] - left))
#define ADD_FOURS(which) \
    terms = ADD_TAP(terms, (Work16)(own[0].which, own[1].which), (Work16)(x[0].which, x[1].which))
        global const REAL *row = x_weights_of(p, starts, weights, column);
        const Work16 own[2] = {VLOAD(16)(0, row), VLOAD(16)(1, row)};
        const Work16 x[2] = {(Work16)(EIGHT(0), EIGHT(1)), (Work16)(EIGHT(2), EIGHT(3))};
        Work16 terms = NO_SUM;
        ADD_FOURS(s012389ab);
        ADD_FOURS(s4567cdef);
        const VEC(WORK, 8) pairs = terms.s014589cd + terms.s2367abef;
        VSTORE(4)(pairs.even + pairs.odd, 0, to);
    }
    for (; column + 4 <= end; column += 4, to += 4) {
#define QUAD(i) VLOAD(4)(0, from + (start[column + i] - left) + k)
#define WEIGHTS(i) VLOAD(4)(0, x_weights_of(p, starts, weights, column + i) + k)
        Work16 terms = NO_SUM;
        for (idx k = 0; k < X_COUNT(p); k += 4) {
            const Work16 own = (Work16)(WEIGHTS(0), WEIGHTS(1), WEIGHTS(2), WEIGHTS(3));
            const Work16 x = (Work16)(QUAD(0), QUAD(1), QUAD(2), QUAD(3));
            terms = ADD_TAP(terms, own, x);
        }
        const VEC(WORK, 8) pairs = terms.s014589cd + terms.s2367abef;
        VSTORE(4)(pairs.even + pairs.odd, 0, to);
    }
    return column;
}
#elif QUADS
#if QUADS == 2
#define SPREAD(weights) (weights).s0011223300112233
#define APART(terms) (terms).s0101232345456767
#elif QUADS == 3
#define SPREAD(weights) (weights).s0001112223333333
#define APART(terms) (terms).s0123345667899abc
#else
#define SPREAD(weights) (weights).s0000111122223333
#define APART(terms) (terms)
#endif
INLINE idx blend_quads(const Params p, ENTRIES(idx) starts, ENTRIES(REAL) weights, const WORK *from,
                       const idx left, WORK *to, idx column, const idx end)
{
    for (; column < end; column++, to += p.channels) {
        const Taps x = x_taps_of(p, starts, weights, column);
        const WORK *pixel = from + (x.start * QUADS - left);
        Work16 terms = NO_SUM;
#pragma unroll 1
        for (size_t k = 0; k < X_COUNT(p); k += 4) {
            const Work16 own = SPREAD(VLOAD(4)(0, x.weights + k)), four = VLOAD(16)(0, pixel + k * QUADS);
            terms = ADD_TAP(terms, own, four);
        }
        const VEC(WORK, 8) halves = APART(terms).lo + APART(terms).hi;
        VSTORE(4)(halves.lo + halves.hi, 0, to);
    }
    return end;
}
#endif

#if PACK == 1 && !SLIDING && !defined COPIES
// Single channels of 2 or 4 taps, 16 outputs at a time: their taps are read side by side and then taken apart.
// The last vector is moved back. Returns where it stopped.
INLINE idx blend_sixteens(const Params p, ENTRIES(idx) starts, ENTRIES(REAL) weights, const WORK *from,
                          const idx left, WORK *to, const idx first, const idx end, const int count)
{
#define OWN(c) (weights + p.x_weights + (X_SHARED ? starts[p.x_rows + column + (c)] : column + (c)) * (count + BORDER))
#define INPUTS(c) (from + ((ptrdiff_t)starts[p.x_starts + column + (c)] - left))
#define FOUR_OF(n, at, c) VLOAD(n)(0, at(c)), VLOAD(n)(0, at(c + 1)), VLOAD(n)(0, at(c + 2)), VLOAD(n)(0, at(c + 3))
#define TAPS_OF(at, v) (count == 2 ? (Work16)(FOUR_OF(2, at, 8 * v), FOUR_OF(2, at, 8 * v + 4)) : (Work16)(FOUR_OF(4, at, 4 * v)))
#define HALF(all, v, which) (Work16)(all[v].which, all[v + 1].which)
    if (end - first < 16) return first;
#pragma unroll 1
    for (idx done = first; done < end; done += 16) {
        const size_t column = min(done, end - 16);
        Work16 w[4], x[4], sum = NO_SUM;
        if (BORDER) UNROLL for (int c = 0; c < 16; c++) LANE(WORK, sum, c) = bias_of(p, OWN(c) + count);
        UNROLL for (int v = 0; v < 4; v++)
            if (v < count) w[v] = X_SHARED || BORDER ? TAPS_OF(OWN, v) : VLOAD(16)(v, OWN(0)), x[v] = TAPS_OF(INPUTS, v);
        if (count == 4) {
            const Work16 own[4] = {HALF(w, 0, even), HALF(w, 2, even), HALF(w, 0, odd), HALF(w, 2, odd)};
            const Work16 inputs[4] = {HALF(x, 0, even), HALF(x, 2, even), HALF(x, 0, odd), HALF(x, 2, odd)};
            sum = ADD_TAP(sum, HALF(own, 0, even), HALF(inputs, 0, even));
            sum = ADD_TAP(sum, HALF(own, 2, even), HALF(inputs, 2, even));
            sum = ADD_TAP(sum, HALF(own, 0, odd), HALF(inputs, 0, odd));
            sum = ADD_TAP(sum, HALF(own, 2, odd), HALF(inputs, 2, odd));
        } else {
            sum = ADD_TAP(sum, HALF(w, 0, even), HALF(x, 0, even));
            sum = ADD_TAP(sum, HALF(w, 0, odd), HALF(x, 0, odd));
        }
        VSTORE(16)(sum, 0, to + (column - first));
    }
    return end;
#undef OWN
#undef INPUTS
#undef HALF
}
#endif

// Blends four narrow pixels side by side for as long as they fit, and returns where it stopped.
INLINE idx blend_fours(const Params p, ENTRIES(idx) starts, ENTRIES(REAL) weights, const WORK *from,
                       const idx left, WORK *to, const idx first, const idx end, const idx count)
{
    const size_t stride = QUADS ? QUADS : p.x_in_stride, channels = PACK == 1 ? 1 : p.channels;
    size_t column = first;
    for (; column + 4 <= end; column += 4) {
        global const REAL *own[4];
        const WORK *pixels[4];
        WorkPack sums[4];
        UNROLL for (int c = 0; c < 4; c++) {
            own[c] = weights + p.x_weights + (X_SHARED ? starts[p.x_rows + column + c] : column + c) * (count + BORDER);
            pixels[c] = from + (starts[p.x_starts + column + c] * (ptrdiff_t)stride - left);
            sums[c] = bias_of(p, own[c] + count);
        }
#define FOURS_TAP(c) sums[c] = ADD_TAP(sums[c], own[c][k], VLOAD(PACK)(0, pixels[c] + k * stride))
        FOR_TAPS_IN_ORDER(k, count, (FOURS_TAP(0), FOURS_TAP(1), FOURS_TAP(2), FOURS_TAP(3)));
        UNROLL for (int c = 0; c < 4; c++, to += channels) VSTORE(PACK)(sums[c], 0, to);
    }
    return column;
}

INLINE void blend_pixels(const Params p, ENTRIES(idx) starts, ENTRIES(REAL) weights, const WORK *from,
                         const idx left, WORK *to, idx column, const idx end)
{
    const idx first = column, count = X_COUNT(p);
#define FOURS(count) blend_fours(p, starts, weights, from, left, to, first, end, count)
#ifdef COPIES
    if (p.channels <= PACK) column = FOURS(1);
#else
#if PACK == 1 && !SLIDING
#define SIXTEENS(count) blend_sixteens(p, starts, weights, from, left, to, first, end, count)
    if (p.x_in_stride == 1 && (count == 2 ? SIXTEENS(2) : count == 4 ? SIXTEENS(4) : first) == end) return;
#endif
    if (!IN_TURNS(count) && p.channels <= PACK && PACK <= 4) column = PACK > 1 && !SLIDING && count == 2 ? FOURS(2) : FOURS(count);
#endif
#if QUADS
    if (IN_TURNS(count)) column = blend_quads(p, starts, weights, from, left, to, first, end);
#endif
    for (to += (column - first) * p.channels; column < end; column++, to += p.channels) {
        const Taps x = x_taps_of(p, starts, weights, column);
        const WORK *pixel = from + (x.start * p.x_in_stride - left);
        idx channel = 0;
#pragma unroll 1
        do {
            WorkPack sum = (WorkPack)(x.bias);
#define PIXEL_TAP(sum, k) ADD_TAP(sum, x.weights[k], VLOAD(PACK)(0, pixel + (k) * p.x_in_stride + channel))
            ADD_X_TAPS(sum, PIXEL_TAP);
            VSTORE(PACK)(sum, 0, to + channel);
            channel += PACK;
        } while (PACK == LANES && channel < p.channels);
    }
}

// A convolution needs no regard to pixels either. Returns where it stopped, which is at `first` if
// there are not four vectors to make.
INLINE idx blend_sliding(const Params p, const Taps x, const WORK *from, WORK *to, const idx first,
                         const idx end)
{
    const idx count = (end - first) * p.channels, last = count - 4 * LANES;
    if (last < 0) return first;
    for (idx done = 0; done < count; done += 4 * LANES) {
        const idx at = min(done, last);
        WorkLanes sums[4] = {0, 0, 0, 0};
        for (idx k = 0; k < X_COUNT(p); k++)
            UNROLL for (int v = 0; v < 4; v++)
                sums[v] = ADD_TAP(sums[v], x.weights[k], VLOAD(LANES)(v, from + at + k * p.channels));
        UNROLL for (int v = 0; v < 4; v++) VSTORE(LANES)(sums[v], v, to + at);
    }
    return end;
}

INLINE void blend_x(const Params p, ENTRIES(idx) starts, ENTRIES(REAL) weights, ENTRIES(WorkPack) windows,
                    const idx tile, const WORK *from, WORK *to)
{
    const idx first = tile * p.tile_size, end = min(first + p.tile_size, p.x_size);
#if WINDOWS
    blend_windows(p, windows + tile * p.tile_windows, from, to, (end - first) * p.channels);
#else
    const idx left = starts[p.tile_starts + tile];
    idx done = first;
    if (SLIDING && p.sliding_first < end) {
        const idx begin = max(first, p.sliding_first);
        const Taps x = x_taps_of(p, starts, weights, begin);
        blend_pixels(p, starts, weights, from, left, to, first, begin);
        done = blend_sliding(p, x, from + (x.start * p.x_in_stride - left),
                             to + (begin - first) * p.channels, begin, min(end, p.sliding_end));
    }
    blend_pixels(p, starts, weights, from, left, to + (done - first) * p.channels, done, end);
#endif
}
