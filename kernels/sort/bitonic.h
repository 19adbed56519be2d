// Bitonic networks on a few vectors of signed integers, which stay in a CPU's registers.
//
// Macros
//   CODE   the integers' type
//   LANES  a vector's width: 4, 8 or 16

#define VECTORS 8  // of a chunk, which is two blocks
#define CHUNK (VECTORS * LANES)
#define BLOCK (CHUNK / 2)

typedef VEC(CODE, LANES) Codes;

#if LANES == 4
#define LANE_NUMBERS (Codes)(0, 1, 2, 3)
#define REVERSED(x) (x).s3210
#define ZIPPED(a, b) ((Codes)(a, b)).s0213
#elif LANES == 8
#define LANE_NUMBERS (Codes)(0, 1, 2, 3, 4, 5, 6, 7)
#define REVERSED(x) (x).s76543210
#define ZIPPED(a, b) ((Codes)(a, b)).s04152637
#else
#define LANE_NUMBERS (Codes)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#define REVERSED(x) (x).sfedcba9876543210
#define ZIPPED(a, b) ((Codes)(a, b)).s08192a3b4c5d6e7f
#endif

INLINE void exchange(private Codes *v, const int i, const int j, const bool falls)
{
    const Codes a = v[i], b = v[j];
    v[falls ? j : i] = a < b ? a : b;
    v[falls ? i : j] = a < b ? b : a;
}

// A perfect shuffle of each pair of vectors. It turns the bits of an element's place by one, so the next lower
// bit says which vector the element is in.
INLINE void zip_pairs(private Codes *v)
{
    UNROLL for (int k = 0; k < VECTORS; k += 2) {
        const Codes a = v[k], b = v[k + 1];
        v[k] = ZIPPED(a.lo, b.lo);
        v[k + 1] = ZIPPED(a.hi, b.hi);
    }
}

// Sorts each run of a chunk, given that it is bitonic. The vectors from `falling` on are put in falling order.
INLINE void sort_bitonic(private Codes *v, const int run, const int falling)
{
    UNROLL for (int gap = VECTORS / 2; gap; gap /= 2)
        if (gap * LANES < run) {
            UNROLL for (int k = 0; k < VECTORS; k++)
                if (!(k & gap)) exchange(v, k, k + gap, k >= falling);
        }
    UNROLL for (int gap = LANES / 2; gap; gap /= 2) {
        zip_pairs(v);
        if (gap < run) {
            UNROLL for (int k = 0; k < VECTORS; k += 2) exchange(v, k, k + 1, k >= falling);
        }
    }
    zip_pairs(v);
}

// Every other run is inverted while it is sorted, so that it falls.
INLINE void sort_chunk(private Codes *v)
{
    UNROLL for (int run = 2; run <= CHUNK; run *= 2) {
        UNROLL for (int k = 0; k < VECTORS; k++) v[k] ^= ((LANE_NUMBERS + (CODE)(k * LANES)) & (CODE)run) != (CODE)0;
        sort_bitonic(v, run, VECTORS);
        UNROLL for (int k = 0; k < VECTORS; k++) v[k] ^= ((LANE_NUMBERS + (CODE)(k * LANES)) & (CODE)run) != (CODE)0;
    }
}
