// Python's // and % where all lanes have one divisor, with NumPy's 0 for a divisor of 0. V is the vector's
// type, with n lanes of so many bits. Signed results are given as their unsigned bits.
//
// One scalar division gives a multiplier, which a compiler takes out of its loop. Every kernel has
// these macros, so the inner ones have a prefix.

#define UNSIGNED_QUOTIENT(V, bits, n, a, b) (DIV_DIVIDED(bits, n, a, DIV_NONZERO(n, b)) & DIV_UNLESS_0(V, bits, n, b))
#define SIGNED_QUOTIENT(V, bits, n, a, b) (DIV_FLOORED_##bits(V, bits, n, a, b) & DIV_UNLESS_0(V, bits, n, b))
#define UNSIGNED_REMAINDER(V, bits, n, a, b) DIV_LEFT_OVER(V, bits, n, a, b, UNSIGNED_QUOTIENT(V, bits, n, a, b))
#define SIGNED_REMAINDER(V, bits, n, a, b) DIV_LEFT_OVER(V, bits, n, a, b, SIGNED_QUOTIENT(V, bits, n, a, b))

#define DIV_LEFT_OVER(V, bits, n, a, b, q) \
    ((DIV_AS_BITS(bits, n, a) - DIV_AS_BITS(bits, n, q * DIV_AS_BITS(bits, n, b))) & DIV_UNLESS_0(V, bits, n, b))
#define DIV_UNLESS_0(V, bits, n, b) DIV_AS_BITS(bits, n, (V)(DIV_FIRST_LANE(n, b) ? -1 : 0))
#define DIV_NONZERO(n, b) (DIV_FIRST_LANE(n, b) | (DIV_FIRST_LANE(n, b) == 0))

#define DIV_FIRST_LANE(n, x) CAT(DIV_FIRST_OF_, n)(x)
#define DIV_FIRST_OF_1(x) (x)
#define DIV_FIRST_OF_2(x) (x).s0
#define DIV_FIRST_OF_4 DIV_FIRST_OF_2
#define DIV_FIRST_OF_8 DIV_FIRST_OF_2
#define DIV_FIRST_OF_16 DIV_FIRST_OF_2

#define DIV_AS_BITS(bits, n, x) TO(DIV_UNSIGNED_##bits, n, x)
#define DIV_UNSIGNED_8 uchar
#define DIV_UNSIGNED_16 ushort
#define DIV_UNSIGNED_32 uint
#define DIV_UNSIGNED_64 ulong

// With both signs turned so that the divisor is positive, a negative dividend x gives ~(~x / divisor).
#define DIV_FLOORED_32(V, bits, n, a, b) DIV_TURNED(V, bits, n, a, b, ((V)(DIV_FIRST_LANE(n, b) < 0 ? -1 : 0)))
#define DIV_FLOORED_64 DIV_FLOORED_32
#define DIV_TURNED(V, bits, n, a, b, turn) \
    DIV_INVERTED(bits, n, DIV_AS_BITS(bits, n, a ^ turn) - DIV_AS_BITS(bits, n, turn), abs(DIV_NONZERO(n, b)), \
             DIV_AS_BITS(bits, n, ((a ^ turn) < turn ? (V)-1 : (V)0)))
#define DIV_INVERTED(bits, n, x, d, below) (DIV_DIVIDED(bits, n, (x) ^ below, d) ^ below)

// The high half of the product with a multiplier of the dividend's width is the quotient, or one less.
#define DIV_DIVIDED(bits, n, a, d) DIV_DIVIDED_##bits(n, DIV_AS_BITS(bits, n, a), d)
#define DIV_DIVIDED_32(n, a, d) DIV_CORRECTED(uint, n, a, d, DIV_HIGH_HALF(n, a, UINT_MAX / (uint)d))
#define DIV_DIVIDED_64(n, a, d) DIV_CORRECTED(ulong, n, a, d, mul_hi(a, (VEC(ulong, n))(ULONG_MAX / (ulong)d)))
#define DIV_CORRECTED(type, n, a, d, q) (q + (TO(type, n, a - q * (type)d >= (type)d) & (type)1))

// One of twice the width needs no correction. Nor does a float's, for a dividend that is moved by a half:
// the quotient is then further from any integer than its error.
#if GROUP == 1
#define DIV_HIGH_HALF(n, a, m) TO(uint, n, TO(ulong, n, a) * (ulong)(m) >> 32)
#define DIV_DIVIDED_8(n, a, d) \
    TO(uchar, n, TO(uint, n, TO(ushort, n, a) + (ushort)1) * (uint)(ushort)(USHRT_MAX / (uint)d) >> 16)
#define DIV_DIVIDED_16(n, a, d) TO(ushort, n, TO(int, n, DIV_AS_FLOATS(n, a, d)))
#define DIV_FLOORED_16(V, bits, n, a, b) \
    DIV_AS_BITS(bits, n, TO(int, n, floor(DIV_AS_FLOATS(n, a, DIV_NONZERO(n, b)))))
#define DIV_AS_FLOATS(n, a, d) ((TO(float, n, a) + (d < 0 ? -0.5f : 0.5f)) * (1 / (float)d))
#else
#define DIV_HIGH_HALF(n, a, m) mul_hi(a, (VEC(uint, n))(m))
#define DIV_DIVIDED_8(n, a, d) TO(uchar, n, (TO(uint, n, a) + 1u) * (USHRT_MAX / (uint)d) >> 16)
#define DIV_DIVIDED_16(n, a, d) TO(ushort, n, DIV_HIGH_HALF(n, TO(uint, n, a) + 1u, UINT_MAX / (uint)d))
#define DIV_FLOORED_16 DIV_FLOORED_32
#endif
#define DIV_FLOORED_8 DIV_FLOORED_16
