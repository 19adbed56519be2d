// Arithmetic on the 16 bytes of four words at once. A truth is a byte that is 0 or 1.
//
// The low seven bits of each byte are added or subtracted where nothing can carry out of it, and the top
// bit is then worked out by itself.

#define ONES 0x01010101u
#define TOPS 0x80808080u
#define LOWS 0x7f7f7f7fu

INLINE uint4 nonzero_bytes(const uint4 a) { return (((a & LOWS) + LOWS) | a) >> 7 & ONES; }
INLINE uint4 byte_sums(const uint4 a, const uint4 b) { return ((a & LOWS) + (b & LOWS)) ^ ((a ^ b) & TOPS); }

INLINE uint4 byte_differences(const uint4 a, const uint4 b)
{
    return ((a | TOPS) - (b & LOWS)) ^ ((a ^ b ^ TOPS) & TOPS);
}

// Where the top bits differ they decide, with a `bias` of TOPS for signed bytes. Elsewhere the borrow does.
INLINE uint4 lower_bytes(const uint4 a, const uint4 b, const uint bias)
{
    return bitselect(((a | TOPS) - (b & LOWS)) ^ TOPS, b ^ bias, a ^ b) >> 7 & ONES;
}

INLINE uint4 chosen_bytes(const uint4 truths, const uint4 yes, const uint4 no)
{
    return bitselect(no, yes, truths * 255u);
}
