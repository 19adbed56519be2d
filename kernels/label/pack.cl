// Makes the words, and counts the runs of each block. The foreground is the bytes that are not zero, inverted
// by p.invert, or with VALUE_OF all that is not p.background. Without p.along each element is a run.
//
// Macros
//   LANES  with VALUE_OF, how many of them fill 16 bytes

#define OWN_PARAMS idx along, invert; Bits background;

#include "label/label.h"

// The foreground of word w (.x), the elements that are like the one before them (.y), and the same for the
// element after the word (.z). The background may be unlike itself.
INLINE uint3 compared(const Params p, global const uchar *bytes, const idx w)
{
    const idx at = 32 * w, count = min(p.size - at, (idx)32), before = max(at - 1, (idx)0);
    const idx after = min(at + 32, p.size - 1);
#ifdef VALUE_OF
    global const VALUE_OF *in = (global const VALUE_OF *)bytes;
    VALUE_OF x[32];
    if (count == 32) {
        UNROLL for (int k = 0; k < 32; k += LANES) {
            VEC(VALUE_OF, LANES) some = *(global const VEC(VALUE_OF, LANES) *)(in + at + k);
            UNROLL for (int lane = 0; lane < LANES; lane++) x[k + lane] = LANE(VALUE_OF, some, lane);
        }
    } else {
        UNROLL for (int k = 0; k < 32; k++) x[k] = in[min(at + k, p.size - 1)];
    }
    uint bits = 0, alike = x[0] == in[before];
    UNROLL for (int k = 0; k < 32; k++) bits |= (uint)(x[k] != VALUE(VALUE_OF, p.background)) << k;
    UNROLL for (int k = 1; k < 32; k++) alike |= (uint)(x[k] == x[k - 1]) << k;
    return (uint3)(bits & BELOW(count), alike, in[after] == x[31]);
#else
    const uint bits = (truths_of(p, bytes, w) ^ -(uint)p.invert) & BELOW(count);
    return (uint3)(bits, bits << 1 | ((bytes[before] != 0) != p.invert), (bytes[after] != 0) != p.invert);
#endif
}

KERNEL label_pack(const Params p, TABLE(Axis) axes, OPERAND(in), OPERAND(words), OPERAND(totals))
{
    local uint room[2 * GROUP];
    uint total = 0;
    for (idx w = FIRST_WORD; w < (GROUP > 1 ? FIRST_WORD + 1 : END_WORD); w++) {
        const uint3 found = w < p.words ? compared(p, FIRST(uchar, in), w) : 0;
        const uint2 edges = p.along && found.x ? edges_of(axes[1], w) : (uint2)~0u;
        const uint starts = found.x & (~found.y | edges.x);
        const uint ends = found.x & (~rotate((found.x & found.y & ~1u) | found.z, 31u) | edges.y);
        const uint2 sums = scanned(popcount(starts), room);
        if (w < p.words) FIRST(Word, words)[w] = (Word)(found.x, starts, ends, total + sums.x);
        total += sums.y;
    }
    if (get_local_id(0) == 0) FIRST(uint, totals)[get_group_id(0)] = total;
}
