// A CPU's merge sort in vectors. Networks are not stable, so they sort codes that are equal only if the results
// are: a key above its position, or else an element's bits, changed so that they are in order as signed integers.
// A line is filled up to whole chunks with the highest code.
//
// In the first launch a task sorts a piece. In the next ones it makes a piece of a merged run. The codes of floats
// tell the zeros apart, and the NaNs, so a last step puts those back into the order that they came in.
//
// Macros
//   those of bitonic.h

#define OWN_PARAMS                                    \
    idx step, padded;  /* the length of a filled line */ \
    idx most_counted;  /* the widest range of keys that is counted */

#include "sort/sort.h"
#include "sort/bitonic.h"

#define SORTING 0
#define MERGING 1
#define RESTORING 2

#define HAS_TIES (KIND == FLOATS && !POSITIONS)
#define TOP_BIT (8 * (int)sizeof(CODE) - 1)
#define HIGHEST_CODE (CODE)(((ulong)1 << TOP_BIT) - 1)
#define KEY_IN(code) ((code) >> (CODE)(POSITIONS ? 32 : 0))

typedef VEC(PART, LANES) Elements;

#if POSITIONS
#define RESULTS(codes, flip) ((codes) & (CODE)0xffffffff)

INLINE Codes codes_of(const Elements x, const idx first, const WORD flip)
{
    const VEC(WORD, LANES) words = TO(WORD, LANES, x), keys = KEYS(LANES, words, flip) ^ 0x80000000;
    return TO(CODE, LANES, keys) << 32 | (LANE_NUMBERS + (CODE)first);
}
#elif KIND == FLOATS
// The magnitudes of negative numbers are inverted. The negative NaNs are then lowest, and wrap round to the top.
#define FOLDED(x) ((x) ^ ((x) >> (CODE)TOP_BIT & HIGHEST_CODE))
#define NANS (PART)(SIGN - 1 - INFINITE)
#define RESULTS(codes, flip) \
    (AS(PART, LANES, FOLDED(AS(CODE, LANES, AS(PART, LANES, codes) + NANS))) ^ (PART)(flip & SIGN))

INLINE Codes codes_of(const Elements x, const idx first, const WORD flip)
{
    const Codes bits = AS(CODE, LANES, x ^ (PART)(flip & SIGN));
    return AS(CODE, LANES, AS(PART, LANES, FOLDED(bits)) - NANS);
}
#else
#define RESULTS(codes, flip) (AS(PART, LANES, codes) ^ (PART)(flip ^ SIGN))

INLINE Codes codes_of(const Elements x, const idx first, const WORD flip)
{
    return AS(CODE, LANES, x ^ (PART)(flip ^ SIGN));
}
#endif

// After the line's end, it repeats the last element.
INLINE void read_chunk(const Params p, global const Element *line, const idx first, private Codes *v)
{
    if (p.in_stride == 1 && first + CHUNK <= p.length) {
        UNROLL for (int k = 0; k < VECTORS; k++)
            v[k] = codes_of(VLOAD(LANES)(k, line + first), first + k * LANES, FLIP);
        return;
    }
    const int count = min(p.length - first, (idx)CHUNK);
    Element given[CHUNK];
    for (int at = 0; at < count; at++) given[at] = line[(first + at) * p.in_stride];
    for (int at = count; at < CHUNK; at++) given[at] = given[count - 1];
    UNROLL for (int k = 0; k < VECTORS; k++) v[k] = codes_of(VLOAD(LANES)(k, given), first + k * LANES, FLIP);
}

INLINE void write_results(const Params p, global Result *line, const idx first, private const Codes *v)
{
    if (p.out_stride == 1 && first + BLOCK <= p.kept) {
        UNROLL for (int k = 0; k < VECTORS / 2; k++) VSTORE(LANES)(RESULTS(v[k], FLIP), k, line + first);
        return;
    }
    Result results[BLOCK];
    UNROLL for (int k = 0; k < VECTORS / 2; k++) VSTORE(LANES)(RESULTS(v[k], FLIP), k, results);
    for (idx at = first; at < min(first + BLOCK, p.kept); at++) line[at * p.out_stride] = results[at - first];
}

// Of the runs from i to `middle` and from j to `stop`, it makes the places from `begin` to `end` of `merged`, or
// of the result if `is_last`. The runs' first block goes to `at`. Each step takes the block that starts lower, and
// gives the lower half of that and of the block in hand, which is kept in falling order.
static void merge_blocks(
    const Params p, global const CODE *runs, idx i, const idx middle, idx j, const idx stop, idx at,
    const idx begin, const idx end, const bool is_last, global CODE *merged, global Result *out)
{
    Codes v[VECTORS];
    UNROLL for (int k = 0; k < VECTORS / 2; k++) {
        const Codes codes = VLOAD(LANES)(k, runs + (i < middle ? i : j));
        v[VECTORS - 1 - k] = REVERSED(codes);
    }
    j += i < middle ? 0 : BLOCK;
    i += i < middle ? BLOCK : 0;
    for (; at < end; at += BLOCK) {
        if (i < middle || j < stop) {
            const bool second = (i >= middle) | ((j < stop) & (runs[min(j, stop - 1)] < runs[min(i, middle - 1)]));
            global const CODE *block = runs + (second ? j : i);
            UNROLL for (int k = 0; k < VECTORS / 2; k++) v[k] = VLOAD(LANES)(k, block);
            i += second ? 0 : BLOCK;
            j += second ? BLOCK : 0;
            sort_bitonic(v, CHUNK, VECTORS / 2);
        } else {
            UNROLL for (int k = 0; k < VECTORS / 2; k++) v[k] = REVERSED(v[VECTORS - 1 - k]);
        }
        if (at < begin) continue;
        if (is_last)
            write_results(p, out, at, v);
        else
            UNROLL for (int k = 0; k < VECTORS / 2; k++) VSTORE(LANES)(v[k], k, merged + at);
    }
}

// A piece whose keys lie close together is counted in `spare`, and written out to `runs`. For most others, the
// first chunk shows that they do not.
INLINE bool count_piece(
    const Params p, global const Element *in, const idx start, const idx end, global CODE *runs, global CODE *spare)
{
    const idx stop = min(end, p.length), room = min(stop - start, (idx)INT_MAX) / 4;
    CODE lowest = HIGHEST_CODE, highest = -HIGHEST_CODE - 1;
    Codes v[VECTORS], lows = lowest, highs = highest;
    for (idx first = start; first < stop; first += CHUNK) {
        read_chunk(p, in, first, v);
        UNROLL for (int k = 0; k < VECTORS; k++) {
            lows = v[k] < lows ? v[k] : lows;
            highs = v[k] > highs ? v[k] : highs;
        }
        if ((first - start) % (32 * CHUNK) && first + CHUNK < stop) continue;
        UNROLL for (int lane = 0; lane < LANES; lane++) {
            lowest = min(lowest, (CODE)KEY_IN(LANE(CODE, lows, lane)));
            highest = max(highest, (CODE)KEY_IN(LANE(CODE, highs, lane)));
        }
        if ((ulong)highest - (ulong)lowest >= min(room, p.most_counted)) return false;
    }

    global idx *counts = (global idx *)(spare + start);
    const int span = highest - lowest;
    for (int k = 0; k <= span; k++) counts[k] = span ? 0 : stop - start;
    for (idx first = start; span && first < stop; first += CHUNK) {
        CODE offsets[CHUNK];
        read_chunk(p, in, first, v);
        UNROLL for (int k = 0; k < VECTORS; k++) VSTORE(LANES)(KEY_IN(v[k]) - lowest, k, offsets);
        for (int at = 0; at < min(stop - first, (idx)CHUNK); at++) counts[(PART)offsets[at]]++;
    }
#if POSITIONS
    for (idx k = 0, at = start; k <= span; k++) {
        const idx these = counts[k];
        counts[k] = at;
        at += these;
    }
    for (idx first = start; first < stop; first += CHUNK) {
        CODE codes[CHUNK];
        read_chunk(p, in, first, v);
        UNROLL for (int k = 0; k < VECTORS; k++) VSTORE(LANES)(v[k], k, codes);
        for (int at = 0; at < min(stop - first, (idx)CHUNK); at++) {
            const idx place = counts[KEY_IN(codes[at]) - lowest]++;
            PREFETCH(runs + place + 64 / sizeof(CODE));
            runs[place] = codes[at];
        }
    }
#else
    for (idx k = 0, at = start; k <= span; at += counts[k++]) {
        const CODE code = lowest + k;
        idx to = at;
        for (; to <= at + counts[k] && to + LANES <= end; to += LANES) VSTORE(LANES)((Codes)code, 0, runs + to);
        for (; to < at + counts[k]; to++) runs[to] = code;
    }
#endif
    for (idx at = stop; at < end; at++) runs[at] = HIGHEST_CODE;
    return true;
}

// Runs are merged as soon as there are two of a length, while they are in the cache. They go back and forth, so
// that the whole piece ends in `runs`.
INLINE void sort_piece(
    const Params p, global const Element *in, const idx start, global CODE *runs, global CODE *spare,
    global Result *out)
{
    const idx end = min(start + p.piece, p.padded);
    if (count_piece(p, in, start, end, runs, spare)) {
        if (p.last) merge_blocks(p, runs, start, end, end, end, start, start, end, true, spare, out);
        return;
    }
    for (idx run = CHUNK; run < max(end - start, (idx)CHUNK + 1); run *= 2) {
        global CODE *const other = runs;
        runs = spare;
        spare = other;
    }
    for (idx next = start + CHUNK; next <= end; next += CHUNK) {
        Codes v[VECTORS];
        read_chunk(p, in, next - CHUNK, v);
        if (next > p.length) {
            const CODE count = p.length + CHUNK - next;
            UNROLL for (int k = 0; k < VECTORS; k++)
                v[k] = LANE_NUMBERS + (CODE)(k * LANES) < count ? v[k] : (Codes)HIGHEST_CODE;
        }
        sort_chunk(v);
        UNROLL for (int k = 0; k < VECTORS; k++) VSTORE(LANES)(v[k], k, runs + next - CHUNK);
        global CODE *from = runs, *to = spare;
        for (idx run = CHUNK; next == end || !((next - start) & (2 * run - 1)); run *= 2) {
            const idx first = start + ((next - start - 1) & -2 * run), middle = min(first + run, next);
            const bool is_whole = first == start && next == end;
            merge_blocks(p, from, first, middle, middle, next, first, first, next, is_whole && p.last, to, out);
            if (is_whole) break;
            global CODE *const other = from;
            from = to;
            to = other;
        }
    }
}

// The merge starts at whole blocks, which may be one block ahead of the piece.
INLINE void merge_piece(
    const Params p, global const CODE *runs, const idx start, global CODE *merged, global Result *out)
{
    const idx first = start / p.run / 2 * 2 * p.run, before = start - first;
    const idx middle = min(first + p.run, p.padded), stop = min(middle + p.run, p.padded);
    idx taken = max((idx)0, before - (stop - middle));
    for (idx most = min(before, middle - first); taken < most;) {
        const idx probe = (taken + most) >> 1;
        if (runs[middle + before - 1 - probe] < runs[first + probe])
            most = probe;
        else
            taken = probe + 1;
    }
    const idx i = first + (taken & -BLOCK), j = middle + ((before - taken) & -BLOCK);
    merge_blocks(p, runs, i, middle, j, stop, i + j - middle, start, min(start + p.piece, stop), p.last, merged, out);
}

#if HAS_TIES
// How many results have a lower key, or with `or_equal` no higher one.
INLINE idx count_below(const Params p, global const Element *out, const Key key, const bool or_equal)
{
    idx low = 0;
    for (idx high = p.length; low < high;) {
        const idx probe = (low + high) >> 1;
        const Key found = key_of(out[probe * p.out_stride], FLIP);
        if (found < key || (or_equal && found == key))
            low = probe + 1;
        else
            high = probe;
    }
    return low;
}

// Only where the zeros, or the NaNs, differ in their bits is the line read again.
INLINE void restore_ties(const Params p, global const Element *in, global Element *out)
{
    for (int nans = 0; nans < 2; nans++) {
        const Key key = nans ? HIGHEST : key_of(0, FLIP);
        const idx end = count_below(p, out, key, true);
        idx to = count_below(p, out, key, false);
        if (to == end || out[to * p.out_stride] == out[(end - 1) * p.out_stride]) continue;
        const WORD lowest = nans ? INFINITE + 1 : 0, span = nans ? SIGN : 1;
        for (idx at = 0; to < end && at < p.length; at++) {
            const Element x = in[at * p.in_stride];
            out[to * p.out_stride] = x;
            to += (x & (SIGN - 1)) - lowest < span;
        }
    }
}
#endif

KERNEL sort_blocks(const Params p, TABLE(Axis) lines, OPERAND(in), OPERAND(runs), OPERAND(spare), OPERAND(out))
{
    FOR_EACH_OWN_TASK(task, p) {
        idx piece = task;
        const idx line = fast_divmod(&piece, p.lines);
        const Point origin = locate(lines, line);
        const bool is_alone = p.step == SORTING && p.last;  // a work-group then has one line of scratch memory
        const long own = (long)(is_alone ? (idx)get_group_id(0) : line) * p.padded;
        global const Element *in = FIRST(Element, in) + origin.at[IN];
        global Result *out = FIRST(Result, out) + origin.at[OUT];
        global CODE *runs = FIRST(CODE, runs) + own, *spare = FIRST(CODE, spare) + own;
        if (p.step == SORTING) sort_piece(p, in, piece * p.piece, runs, spare, out);
        if (p.step == MERGING) merge_piece(p, runs, piece * p.piece, spare, out);
#if HAS_TIES
        if (p.step == RESTORING || is_alone) restore_ties(p, in, out);
#endif
    }
}
