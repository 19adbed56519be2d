// Result i is the sum over j of signal[i + p.shift + j] * taps[j], wherever both exist. Nothing stands in for the
// elements beyond the signal, so an infinite tap reaches only the results that use it.
//
// A task has a block of results and a piece of the taps; with several pieces, `out` has a row for each. The taps that
// all of a work-item's results use are applied to whole vectors, and the others result by result.
//
// Macros: those of signal.h, and
//   IN, LOAD_IN(x, n)    an element of the signal in memory, and as a WORK
//   TAP, LOAD_TAP(x, n)  the same for a tap
//   OUT, STORE(x, n)     a result in memory, and a WORK as that
//   SUMS                 NUMBERS, COMPLEX_NUMBERS or TRUTH_VALUES
//   CHUNK                taps that are summed apart from the total, which keeps a long sum accurate

#define OWN_PARAMS idx length, taps, tap_stride, shift, piece; Divisor blocks;
#include "signal/signal.h"

#define NUMBERS 0
#define COMPLEX_NUMBERS 1
#define TRUTH_VALUES 2

#if SUMS == TRUTH_VALUES
#define PLUS(a, b) ((a) | (b))
#else
#define PLUS(a, b) ((a) + (b))
#endif
#if SUMS == COMPLEX_NUMBERS
#define TIMES(a, b) (WORK)(a.s0 * b.s0 - a.s1 * b.s1, a.s0 * b.s1 + a.s1 * b.s0)
#else
#define TIMES(a, b) (a * b)
#endif

typedef VEC(WORK, LANES) Lanes;

// For one result, whose tap 0 meets the element `at`.
INLINE WORK sum_of(const Params p, global const IN *signal, global const TAP *taps, const idx at, idx from, idx to)
{
    WORK sum = (WORK)0;
    for (idx j = max(from, -at); j < min(to, p.length - at); j++) {
        const WORK x = LOAD_IN(signal[at + j], 1), tap = LOAD_TAP(taps[j * p.tap_stride], 1);
        sum = PLUS(sum, TIMES(x, tap));
    }
    return sum;
}

KERNEL signal_convolve(const Params p, OPERAND(signal), OPERAND(taps), OPERAND(out))
{
    global const IN *signal = FIRST(IN, signal);
    global const TAP *taps = FIRST(TAP, taps);
    FOR_EACH_TASK(task, p) {
        idx piece = task;
        const idx start = OWN_START(fast_divmod(&piece, p.blocks)), reach = (VECTORS - 1) * SPACING + LANES;
        const idx at = start + p.shift, from = piece * p.piece, to = min(from + p.piece, p.taps);
        const idx low = clamp(-at, from, to), high = clamp(p.length - (at + reach - 1), low, to);
        global OUT *out = FIRST(OUT, out) + piece * p.count;

        Lanes totals[VECTORS];
        FOR_EACH_VECTOR(k) totals[k] = (Lanes)0;
        for (idx chunk = low; chunk < high; chunk += CHUNK) {
            Lanes sums[VECTORS];
            FOR_EACH_VECTOR(k) sums[k] = (Lanes)0;
            for (idx j = chunk; j < min(chunk + CHUNK, high); j++) {
                const WORK tap = LOAD_TAP(taps[j * p.tap_stride], 1);
                FOR_EACH_VECTOR(k) {
                    const Lanes x = LOAD_IN(VLOAD(LANES)(0, signal + (at + j) + k * SPACING), LANES);
                    sums[k] = PLUS(sums[k], TIMES(x, tap));
                }
            }
            FOR_EACH_VECTOR(k) totals[k] = PLUS(totals[k], sums[k]);
        }

        if (low == from && high == to && start + reach <= p.count) {
            FOR_EACH_VECTOR(k) VSTORE(LANES)(STORE(totals[k], LANES), 0, out + start + k * SPACING);
        } else {
            WORK shared[VECTORS * LANES];
            FOR_EACH_VECTOR(k) VSTORE(LANES)(totals[k], k, shared);
            for (int k = 0; k < VECTORS * LANES; k++) {
                const idx own = k / LANES * SPACING + k % LANES;
                if (start + own >= p.count) break;
                const WORK before = sum_of(p, signal, taps, at + own, from, low);
                const WORK total = PLUS(PLUS(before, shared[k]), sum_of(p, signal, taps, at + own, high, to));
                out[start + own] = STORE(total, 1);
            }
        }
    }
}
