// A scan along lines on a CPU. A task is a piece of a line, and if there are several, a first launch writes the Total
// of each.
//
// Macros: those of scan.h, and
//   DENSE   whether the elements of a line are neighbours, in the input and in the result
//   BLOCKS  how a block of a few chunks is taken in vectors of LANES:
//           NONE        not at all
//           WHOLE_SUMS  integers add up in any order, so a vector is scanned by shifting its lanes
//           NOTED       Parts, which must be plain numbers, are noted one by one, and then merged with their Totals
//           FLOAT_SUMS  the same for float_sum.h
//           PRODUCTS    the same for product.h, whose Parts are noted field by field

#include "scan/scan.h"

#define NONE 0
#define WHOLE_SUMS 1
#define NOTED 2
#define FLOAT_SUMS 3
#define PRODUCTS 4

#define AHEAD 4096  // bytes
#define CHUNKS 4
#define BLOCK (CHUNKS * CHUNK)
#define IN_AT(k) in[(k) * (DENSE ? 1 : p.in_stride)]
#define OUT_AT(k) out[(k) * (DENSE ? 1 : p.out_stride)]
#define EACH_CHUNK UNROLL for (int chunk = 0; chunk < CHUNKS; chunk++)

INLINE void ask_ahead(const Params p, global const IN *in, const idx at, const int count)
{
    if (DENSE) UNROLL for (int k = 0; k < count; k += 64 / sizeof(IN)) PREFETCH(in + at + k + AHEAD / sizeof(IN));
}

#if BLOCKS >= NOTED
#define L(name) CAT(name, LANES)
#define N LANES
#include REDUCER
#undef N
#endif

// note_parts gives the Part at each element of a block. Its chunks take turns, so that no step waits for the one before.
#if BLOCKS == PRODUCTS
typedef struct { WORK fractions[BLOCK], errors[BLOCK]; long exponents[BLOCK]; } Notes;

INLINE void note_parts(const Params p, global const IN *in, const long at, Part1 *parts, Notes *notes)
{
    ask_ahead(p, in, at, BLOCK);
#pragma clang loop vectorize(disable) unroll(disable)
    for (int k = 0; k < BLOCK; k += LANES) {
        VEC(IN, LANES) elements;
        UNROLL for (int lane = 0; lane < LANES; lane++) LANE(IN, elements, lane) = IN_AT(at + k + lane);
        const L(Part) split = L(split)(LOAD(elements, LANES));
        VSTORE(LANES)(split.fraction, 0, notes->fractions + k), VSTORE(LANES)(split.exponent, 0, notes->exponents + k);
    }
    EACH_CHUNK parts[chunk] = begin1(0, 0);
#pragma clang loop vectorize(disable) unroll_count(2)
    for (long k = 0; k < CHUNK; k++)
        EACH_CHUNK {
            const long to = chunk * CHUNK + k;
            const Part1 part = parts[chunk] = times_exact1(parts[chunk], notes->fractions[to], notes->exponents[to]);
            notes->fractions[to] = part.fraction, notes->errors[to] = part.error, notes->exponents[to] = part.exponent;
        }
}

INLINE VEC(TOTAL, LANES) results_at(const Total1 total, const Notes *notes, const int k)
{
    typedef VEC(WORK, LANES) Reals;
    const Part1 own = total.product;
    const L(Part) before = {(Reals)(own.fraction), (Reals)(own.error), (VEC(long, LANES))(own.exponent)};
    const L(Part) part = {VLOAD(LANES)(0, notes->fractions + k), VLOAD(LANES)(0, notes->errors + k),
                          VLOAD(LANES)(0, notes->exponents + k)};
    return L(scaled)(L(times)(before, part));
}
#elif BLOCKS >= NOTED
typedef struct { Part1 parts[BLOCK]; } Notes;

INLINE void note_parts(const Params p, global const IN *in, const long at, Part1 *parts, Notes *notes)
{
    ask_ahead(p, in, at, BLOCK);
    EACH_CHUNK parts[chunk] = begin1(loaded(IN_AT(at + chunk * CHUNK)), 0);
#pragma clang loop vectorize(disable) unroll_count(2)
    for (long k = 0; k < CHUNK; k++)
        EACH_CHUNK {
            parts[chunk] = absorb1(parts[chunk], loaded(IN_AT(at + chunk * CHUNK + k)), 0);
            if (notes) notes->parts[chunk * CHUNK + k] = parts[chunk];
        }
}

INLINE VEC(TOTAL, LANES) results_at(const Total1 total, const Notes *notes, const int k)
{
    L(Total) before = L(only)((VEC(TOTAL, LANES))(result1(total)), 1);
#if BLOCKS == FLOAT_SUMS
    before.sum.lo = total.sum.lo;
#endif
    return L(result)(L(merge)(before, L(seal)(VLOAD(LANES)(0, notes->parts + k), 1)));
}
#endif

INLINE Total1 total_of(const Params p, global const IN *in, idx at, const idx end)
{
    Total1 total = nothing1();
#if BLOCKS >= NOTED
    for (; at + BLOCK <= end; at += BLOCK) {
        Part1 parts[CHUNKS];
        Notes notes;
        note_parts(p, in, at, parts, BLOCKS == PRODUCTS ? &notes : 0);
        EACH_CHUNK total = merge1(total, seal1(parts[chunk], 1));
    }
#endif
    for (; at < end; at += CHUNK) {
        ask_ahead(p, in, at, CHUNK);
        Part1 part = begin1(loaded(IN_AT(at)), 0);
        for (long k = at; k < min(at + CHUNK, end); k++) part = absorb1(part, loaded(IN_AT(k)), 0);
        total = merge1(total, seal1(part, 1));
    }
    return total;
}

// One chunk, element by element.
INLINE Total1 scan_chunk(const Params p, global const IN *in, global OUT *out, const Total1 total, const long at,
                         const long end, const bool is_first)
{
    Part1 part = begin1(loaded(IN_AT(at)), 0);
    for (long k = at; k < end; k++) {
        part = absorb1(part, loaded(IN_AT(k)), 0);
        OUT_AT(k) = is_first ? finished(seal1(part, 1)) : running(total, part);
    }
    return merge1(total, seal1(part, 1));
}

#if BLOCKS == WHOLE_SUMS
INLINE Total1 scan_block(const Params p, global const IN *in, global OUT *out, const Total1 total, const long at)
{
    typedef VEC(TOTAL, LANES) Sums;
    Sums before = result1(total);
#pragma clang loop vectorize(disable) unroll_count(2)
    for (long k = at; k < at + BLOCK; k += LANES) {
        PREFETCH(in + k + AHEAD / sizeof(IN)), PREFETCH(out + k + AHEAD / sizeof(OUT));
        const VEC(IN, LANES) elements = VLOAD(LANES)(0, in + k);
        Sums x = TO(TOTAL, LANES, LOAD(elements, LANES));
#if LANES == 8
        x += (Sums)((TOTAL)0, x.s012, x.s3456);
        x += (Sums)((VEC(TOTAL, 2))(0), x.s01, x.s2345);
        x += (Sums)((VEC(TOTAL, 4))(0), x.lo);
#else
        x += (Sums)((TOTAL)0, x.s012);
        x += (Sums)((VEC(TOTAL, 2))(0), x.lo);
#endif
        const Sums sums = before + x;
        VSTORE(LANES)(STORE(sums, LANES), 0, out + k);
        before += LANE(TOTAL, x, LANES - 1);
    }
    return only1(before.s0, 1);
}
#elif BLOCKS
INLINE Total1 scan_block(const Params p, global const IN *in, global OUT *out, Total1 total, const long at)
{
    Part1 parts[CHUNKS];
    Notes notes;
    note_parts(p, in, at, parts, &notes);
    EACH_CHUNK {
        UNROLL for (int k = 0; k < CHUNK; k += LANES) {
            const VEC(TOTAL, LANES) values = results_at(total, &notes, chunk * CHUNK + k);
            VEC(OUT, LANES) results = STORE(values, LANES);
            global OUT *to = &OUT_AT(at + chunk * CHUNK + k);
            if (DENSE) PREFETCH(to + AHEAD / sizeof(OUT)), VSTORE(LANES)(results, 0, to);
            else UNROLL for (int lane = 0; lane < LANES; lane++) to[lane * p.out_stride] = LANE(OUT, results, lane);
        }
        total = merge1(total, seal1(parts[chunk], 1));
    }
    return total;
}
#endif

KERNEL scan_runs(const Params p, TABLE(Axis) pieces, OPERAND(in), OPERAND(totals), OPERAND(out))
{
    FOR_EACH_TASK(task, p) {
        const Point point = locate(pieces, task);
        global const IN *in = FIRST(IN, in) + point.at[AT_IN];
        const idx piece = point.at[AT_PIECE], end = min((piece + 1) * p.piece_size, p.length.value);
        idx at = piece * p.piece_size;
        if (p.preparing) {
            if (piece + 1 < p.pieces) PIECE_TOTAL(point, piece) = total_of(p, in, at, end);
            continue;
        }

        global OUT *out = FIRST(OUT, out) + point.at[AT_OUT];
        Total1 total = nothing1();
        for (idx k = 0; k < piece; k++) total = merge1(total, PIECE_TOTAL(point, k));
        if (!piece) {
            total = scan_chunk(p, in, out, total, 0, at = min((idx)CHUNK, end), true);
            *out = opening(*in);
        }
#if BLOCKS
        for (; at + BLOCK <= end; at += BLOCK) total = scan_block(p, in, out, total, at);
#endif
        for (; at < end; at += CHUNK) {
            ask_ahead(p, in, at, CHUNK);
            total = scan_chunk(p, in, out, total, at, min(at + CHUNK, end), false);
        }
    }
}
