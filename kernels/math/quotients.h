// Python's // and % where all lanes have one divisor, with NumPy's 0 for a divisor of 0. V is the vector's
// type, with n lanes of so many bits. Signed results are given as their unsigned bits.
//
// One scalar division gives a multiplier, which a compiler takes out of its loop.

#define UNSIGNED_QUOTIENT(V, bits, n, a, b) (DIVIDED(bits, n, a, DIVISOR(n, b)) & UNLESS_0(V, bits, n, b))
#define SIGNED_QUOTIENT(V, bits, n, a, b) (FLOORED_##bits(V, bits, n, a, b) & UNLESS_0(V, bits, n, b))
#define UNSIGNED_REMAINDER(V, bits, n, a, b) LEFT_OVER(V, bits, n, a, b, UNSIGNED_QUOTIENT(V, bits, n, a, b))
#define SIGNED_REMAINDER(V, bits, n, a, b) LEFT_OVER(V, bits, n, a, b, SIGNED_QUOTIENT(V, bits, n, a, b))

#define LEFT_OVER(V, bits, n, a, b, q) \
    ((AS_BITS(bits, n, a) - AS_BITS(bits, n, q * AS_BITS(bits, n, b))) & UNLESS_0(V, bits, n, b))
#define UNLESS_0(V, bits, n, b) AS_BITS(bits, n, (V)(FIRST_LANE(n, b) ? -1 : 0))
#define DIVISOR(n, b) (FIRST_LANE(n, b) | (FIRST_LANE(n, b) == 0))

#define FIRST_LANE(n, x) CAT(FIRST_OF_, n)(x)
#define FIRST_OF_1(x) (x)
#define FIRST_OF_2(x) (x).s0
#define FIRST_OF_4 FIRST_OF_2
#define FIRST_OF_8 FIRST_OF_2
#define FIRST_OF_16 FIRST_OF_2

#define AS_BITS(bits, n, x) TO(UNSIGNED_##bits, n, x)
#define UNSIGNED_8 uchar
#define UNSIGNED_16 ushort
#define UNSIGNED_32 uint
#define UNSIGNED_64 ulong

// With both signs turned so that the divisor is positive, a negative dividend x gives ~(~x / divisor).
#define FLOORED_32(V, bits, n, a, b) TURNED(V, bits, n, a, b, ((V)(FIRST_LANE(n, b) < 0 ? -1 : 0)))
#define FLOORED_64 FLOORED_32
#define TURNED(V, bits, n, a, b, turn) \
    INVERTED(bits, n, AS_BITS(bits, n, a ^ turn) - AS_BITS(bits, n, turn), abs(DIVISOR(n, b)), \
             AS_BITS(bits, n, ((a ^ turn) < turn ? (V)-1 : (V)0)))
#define INVERTED(bits, n, x, d, below) (DIVIDED(bits, n, (x) ^ below, d) ^ below)

// The high half of the product with a multiplier of the dividend's width is the quotient, or one less.
#define DIVIDED(bits, n, a, d) DIVIDED_##bits(n, AS_BITS(bits, n, a), d)
#define DIVIDED_32(n, a, d) CORRECTED(VEC(uint, n), a, d, HIGH_HALF(n, a, UINT_MAX / (uint)d))
#define DIVIDED_64(n, a, d) CORRECTED(VEC(ulong, n), a, d, mul_hi(a, (VEC(ulong, n))(ULONG_MAX / (ulong)d)))
#define CORRECTED(V, a, d, q) (q + (a - q * (V)d >= (V)d ? (V)1 : (V)0))

// One of twice the width needs no correction. Nor does a float's, for a dividend that is moved by a half:
// the quotient is then further from any integer than its error.
#if GROUP == 1
#define HIGH_HALF(n, a, m) TO(uint, n, TO(ulong, n, a) * (ulong)(m) >> 32)
#define DIVIDED_8(n, a, d) \
    TO(uchar, n, TO(uint, n, TO(ushort, n, a) + (ushort)1) * (uint)(ushort)(USHRT_MAX / (uint)d) >> 16)
#define DIVIDED_16(n, a, d) TO(ushort, n, TO(int, n, AS_FLOATS(n, a, d)))
#define FLOORED_16(V, bits, n, a, b) AS_BITS(bits, n, TO(int, n, floor(AS_FLOATS(n, a, DIVISOR(n, b)))))
#define AS_FLOATS(n, a, d) ((TO(float, n, a) + (d < 0 ? -0.5f : 0.5f)) * (1 / (float)d))
#else
#define HIGH_HALF(n, a, m) mul_hi(a, (VEC(uint, n))(m))
#define DIVIDED_8(n, a, d) TO(uchar, n, (TO(uint, n, a) + 1u) * (USHRT_MAX / (uint)d) >> 16)
#define DIVIDED_16(n, a, d) TO(ushort, n, HIGH_HALF(n, TO(uint, n, a) + 1u, UINT_MAX / (uint)d))
#define FLOORED_16 FLOORED_32
#endif
#define FLOORED_8 FLOORED_16
