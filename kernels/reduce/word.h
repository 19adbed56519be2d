// For a GPU: LANES neighbouring elements, 16 bytes in all, which a work-item takes apart.

#ifdef PROLOGUE
typedef InLanes Word;

INLINE Word read_word(const Params p, global const IN *at) { return READ_SLOT(at, 1); }
INLINE IN element_of(Word word, const int k) { return LANE(IN, word, k); }
#else
typedef uint4 Word;

#ifdef UNALIGNED
INLINE Word read_word(const Params p, global const IN *at) { return as_uint4(READ_RUN(LANES, at)); }
#else
INLINE Word read_word(const Params p, global const IN *at) { return *(global const Word *)at; }
#endif

// NVIDIA's compiler cuts small elements from 32 bits much faster than from a vector of their type.
INLINE IN element_of(Word word, const int k)
{
    InLanes lanes = AS(IN, LANES, word);
    const int bit = 8 * k * sizeof(IN);
#ifdef __ENDIAN_LITTLE__
    if (sizeof(IN) < 4) return (IN)(LANE(uint, word, bit / 32) >> bit % 32);
#endif
    return LANE(IN, lanes, k);
}
#endif

INLINE WORK loaded(const Params p, const Word word, const int k)
{
    const IN x = element_of(word, k);
    return LOAD(x, 1);
}
