// Makes the ledger of a mask. A task is a piece, which a work-item reads 16 elements at a time.
//
// Macros
//   IN, BYTES  an unsigned type of an element's size, and that size
//   MAGNITUDE  the bits of which one is set unless the element is zero
//   ACCESS     PLAIN, ALIGNED or SHIFTED as in access.h for elements without gaps, or else SPACED

#define OWN_PARAMS idx stride;

#include "compact/compact.h"
#include "shifted.h"

#define PLAIN 0
#define ALIGNED 1
#define SHIFTED 2
#define SPACED 3

#if BYTES == 16
#define IS_SET(e) ((((e).x | (e).y) & MAGNITUDE) != 0)
#else
#define IS_SET(e) (((e) & MAGNITUDE) != 0)
#endif

// A bit for each of four bytes that is not zero. The product moves their top bits together.
INLINE uint nibble_of(const uint bytes)
{
    return ((((bytes & 0x7f7f7f7f) + 0x7f7f7f7f) | bytes) & 0x80808080) * 0x00204081 >> 28;
}

INLINE uint bits_at(const Params p, global const IN *mask, const idx at)
{
    uint bits = 0;
#if ACCESS == ALIGNED || ACCESS == SHIFTED
    if (at + (ACCESS == SHIFTED ? 32 : 16) <= p.size) {
        union { uint4 words[BYTES]; uint quads[4]; IN elements[16]; } x;
        global const uchar *from = (global const uchar *)(mask + at);
        UNROLL for (int k = 0; k < BYTES; k++)
            x.words[k] = ACCESS == SHIFTED ? shifted_word(from + 16 * k) : ((global const uint4 *)from)[k];
        if (BYTES == 1) UNROLL for (int k = 0; k < 4; k++) bits |= nibble_of(x.quads[k]) << 4 * k;
        else UNROLL for (int k = 0; k < 16; k++) bits |= (uint)IS_SET(x.elements[k]) << k;
        return bits;
    }
#elif ACCESS == SPACED
    if (at + 16 <= p.size) {
        UNROLL for (int k = 0; k < 16; k++) bits |= (uint)IS_SET(mask[(at + k) * p.stride]) << k;
        return bits;
    }
#endif
#pragma clang loop vectorize(disable) unroll(disable)
    for (int k = 0; k < min(p.size - at, (idx)16); k++) bits |= (uint)IS_SET(mask[(at + k) * p.stride]) << k;
    return bits;
}

#if ACCESS == PLAIN
// On a CPU, of 64 elements.
INLINE ulong word_at(global const IN *at)
{
    UNROLL for (int k = 0; k < BYTES; k++) PREFETCH(at + (4096 + 64 * k) / BYTES);
#if BYTES == 1
    ulong8 x;
    UNROLL for (int k = 0; k < 4; k++) LANE(uchar16, x, k) = VLOAD(16)(k, at);
    x = (((x & 0x7f7f7f7f7f7f7f7fUL) + 0x7f7f7f7f7f7f7f7fUL) | x) >> 7;
#else
#define SET(k) as_ulong2(convert_char16((VLOAD(16)(k, at) & (IN)MAGNITUDE) != (IN)0))
    ulong8 x = (ulong8)(SET(0), SET(1), SET(2), SET(3));
#endif
    x &= 0x0101010101010101UL;
    x |= x >> 7, x |= x >> 14, x |= x >> 28;
    return as_ulong(convert_uchar8(x));
}
#endif

KERNEL compact_mark(const Params p, OPERAND(mask), OPERAND(ledger))
{
    global ushort *marks = (global ushort *)(FIRST(uint, ledger) + p.counts);
#if GROUP > 1
    local uint all;
    if (!get_local_id(0)) all = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    FOR_EACH_TASK(piece, p) {
        const idx end = min((piece + 1) * p.piece_size, (p.size + 63) & -64) / 16;
        uint count = 0;
        idx k = piece * p.piece_size / 16 + get_local_id(0);
#if ACCESS == PLAIN
        for (; k < min(end, p.size / 64 * 4); k += 4)
            count += popcount(*(global ulong *)(marks + k) = word_at(FIRST(IN, mask) + 16 * k));
#endif
#pragma unroll 2
        for (; k < end; k += GROUP) {
            const uint bits = bits_at(p, FIRST(IN, mask), 16 * k);
            marks[k] = bits;
            count += popcount(bits);
        }
#if GROUP > 1
        atomic_add(&all, count);
        barrier(CLK_LOCAL_MEM_FENCE);
        count = all;
#endif
        if (!get_local_id(0)) {
            FIRST(uint, ledger)[piece] = count;
            if (piece + 1 == p.tasks && p.tasks < p.counts) FIRST(uint, ledger)[p.tasks] = 0;
        }
    }
}
