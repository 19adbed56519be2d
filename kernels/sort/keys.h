// The order of elements, as unsigned integers. Elements travel as their bits, so that no sort changes one, and
// float64 needs no extension. The two zeros have one key, as have all NaNs, which come last in either direction.
//
// Macros
//   KIND     TRUTH_VALUES, INTEGERS, FLOATS or COMPLEX_NUMBERS
//   PART     an unsigned type as wide as an element, or as a part of a complex one
//   BITS     its width
//
// A key is XORed with `flip`, which has the sign bit for signed integers, and is inverted for a descending order.

#define TRUTH_VALUES 0
#define INTEGERS 1
#define FLOATS 2
#define COMPLEX_NUMBERS 3

#if BITS == 64
#define WORD ulong
#else
#define WORD uint
#endif
#define SIGN ((WORD)1 << (BITS - 1))
#define HIGHEST (SIGN | (SIGN - 1))
#define INFINITE (SIGN - ((WORD)1 << (BITS == 16 ? 10 : BITS == 32 ? 23 : 52)))

// The keys of n real numbers, which have been widened to WORD.
#if KIND == TRUTH_VALUES
#define KEYS(n, x, flip) (min(x, (VEC(WORD, n))1) ^ (flip))
#elif KIND == INTEGERS
#define KEYS(n, x, flip) ((x) ^ (flip))
#else
#define KEYS(n, x, flip)                                    \
    (((x) & (SIGN - 1)) > INFINITE ? (VEC(WORD, n))HIGHEST \
                                   : ((x) >= SIGN ? SIGN + SIGN - (x) : (x) + SIGN) ^ (flip))
#endif

#if KIND != COMPLEX_NUMBERS
typedef PART Element;
typedef WORD Key;
#define KEY_BYTES (BITS / 8)

INLINE Key key_of(const Element x, const WORD flip) { return KEYS(1, (WORD)x, flip); }
INLINE bool is_nan(const Key key) { return KIND == FLOATS && key == HIGHEST; }
#else
typedef VEC(PART, 2) Element;
#define KEY_BYTES (BITS / 4)
#if BITS == 64
#define PAIRED_KEYS
typedef struct { ulong lo, hi; } Key;  // not a vector, whose comparisons Oclgrind miscounts
INLINE Key joined(const ulong high, const ulong low) { const Key key = {low, high}; return key; }
INLINE bool is_nan(const Key key) { return key.hi >= HIGHEST - 1; }
#else
typedef ulong Key;
INLINE Key joined(const ulong high, const ulong low) { return high << 32 | low; }
INLINE bool is_nan(const Key key) { return key >> 32 >= HIGHEST - 1; }
#endif

// NumPy's order: numbers, then those whose imaginary part alone is NaN, then those whose real part is.
INLINE Key key_of(const Element z, const WORD flip)
{
    const WORD real = KEYS(1, z.s0, flip), imaginary = KEYS(1, z.s1, flip);
    const bool second = imaginary == HIGHEST && real != HIGHEST;
    return joined(second ? HIGHEST - 1 : real, second ? real : imaginary);
}
#endif

#ifdef PAIRED_KEYS
INLINE bool is_below(const Key a, const Key b) { return a.hi < b.hi || (a.hi == b.hi && a.lo < b.lo); }
INLINE bool is_same(const Key a, const Key b) { return a.hi == b.hi && a.lo == b.lo; }
INLINE uint digit_of(const Key key, const int k) { return (k < 8 ? key.lo : key.hi) >> k % 8 * 8 & 255; }
#else
INLINE bool is_below(const Key a, const Key b) { return a < b; }
INLINE bool is_same(const Key a, const Key b) { return a == b; }
INLINE uint digit_of(const Key key, const int k) { return key >> k * 8 & 255; }
#endif

// No element has a higher key than this one.
INLINE Element last_element(const WORD flip) { return (Element)(PART)(KIND >= FLOATS ? HIGHEST : ~flip); }
