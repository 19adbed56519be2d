// Finding the elements at a few places of each line's order, without sorting it. Each place is a target, which lies
// in a known range of keys. A pass cuts the targets' ranges into equal cells and counts the keys in each, and then
// every target moves into its cell. Once few keys are left in the ranges they are kept, and the line is left alone.
//
// Lines are contiguous. With p.spoils, a line that has a NaN gives NaN at every place.
//
// Macros
//   those of sort/keys.h, for real numbers
//   LANES  CPU: of a vector

#define FORMS 3
#define IN 0
#define OUT 1
#define PLACES 2

#include "common.h"
#include "elements.h"
#include "sort/keys.h"

typedef struct {
    idx tasks, tasks_per_group;
    Divisor lines;  // a task's number counts these, and then the pieces
    idx length, targets;
    idx bin_bits;  // a pass has 1 << bin_bits cells for all ranges together
    idx place_stride, out_stride;
    idx spoils;
    Bits flip;
    OWN_PARAMS
} Params;

// The keys of n elements, which have been widened to WORD. Unlike a sort's, they can be turned back into elements:
// -0 comes before 0, and the negative NaNs wrap around to the end.
#if KIND == FLOATS
#define FRACTION (SIGN - 1 - INFINITE)
#if BITS == 64
#define SIGNS(n, x) AS(ulong, n, AS(long, n, x) >> 63)
#else
#define SIGNS(n, x) CAT(as_, VEC(uint, n))(AS(int, n, (x) << (32 - BITS)) >> 31)
#endif
#define ORDERED(n, x) ((((x) ^ (SIGNS(n, x) | SIGN)) - FRACTION) & HIGHEST)
#define LAST_NUMBER (SIGN + INFINITE - FRACTION)
#define QUIET_NAN (LAST_NUMBER + FRACTION / 2 + 1)
#define ELEMENT_OF(key) (Element)(((key) + FRACTION) ^ (((key) + FRACTION) & SIGN ? SIGN : HIGHEST))
#else
#define ORDERED(n, x) KEYS(n, x, VALUE(WORD, p.flip))
#define LAST_NUMBER HIGHEST
#define QUIET_NAN HIGHEST
#define ELEMENT_OF(key) (Element)((key) ^ VALUE(WORD, p.flip))
#endif

// What a work-group has in common. A lone work-item needs no barriers or atomics for it.
#if GROUP == 1
#define SHARED private
#define ME 0
#define SYNC() (void)0
#define ADD(word, n) ((*(word) += (n)) - (n))
#else
#define SHARED local
#define ME (int)get_local_id(0)
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#define ADD(word, n) atomic_add((local uint *)(word), n)  // the low half of a wide one
#endif
#define IN_TURNS(k, count) _Pragma("unroll 1") for (int k = ME; k < (count); k += GROUP)

#if GROUP == 1
typedef VEC(WORD, LANES) Keys;
#define KEYS_AT(from) ORDERED(LANES, TO(WORD, LANES, VLOAD(LANES)(0, from)))
#define FOLDED(how, x) CAT(FOLDED_, LANES)(how, x)
#define FOLDED_2(how, x) how((x).lo, (x).hi)
#define FOLDED_4(how, x) FOLDED_2(how, FOLDED_2(how, x))
#define FOLDED_8(how, x) FOLDED_4(how, FOLDED_2(how, x))
#define FOLDED_16(how, x) FOLDED_8(how, FOLDED_2(how, x))
#define EITHER(a, b) ((a) | (b))
#define SUM(a, b) ((a) + (b))
// Lanes count downwards: upwards, LLVM widens the conditions without their sign, which Oclgrind gets wrong.
#define TALLIED(lanes, conditions) ((lanes) + AS(WORD, LANES, conditions))
#define TALLY(lanes) (uint)-FOLDED(SUM, lanes)

// A block of elements has a bit for each in a mask. One loop walks those, so that its end is seldom mispredicted.
#define BLOCK 64
typedef VEC(uint, LANES) Flags;

// For vector k of a block, in its half of the mask.
INLINE Flags lane_bits(const int k)
{
    const uint powers[16] = {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    return VLOAD(LANES)(0, powers) << k * LANES % 32;
}

INLINE ulong mask_of(const Flags *halves) { return (ulong)FOLDED(EITHER, halves[1]) << 32 | FOLDED(EITHER, halves[0]); }

#if CLANG_CPU || INTEL_CPU
#define lowest_bit __builtin_ctzl
#else
INLINE int lowest_bit(const ulong mask) { return 63 - clz(mask & -mask); }
#endif
#endif
