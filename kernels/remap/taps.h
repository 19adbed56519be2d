// The weights of W points, and the sums of those whose taps all lie inside.
//
// Macros
//   WORDS_READ  if not 0, the taps of a row are read as so many words of 32 bits, and cut from those
//   EVEN_ROWS   GPU: whether all rows are equally far from a word
//   SUBNORMAL   whether such an unsigned integer is then taken as a float's bits, which is 2^-149 times its value and
//               spares a GPU its slow conversion unit. The weights of two axes make up for that exactly.

#ifdef PROLOGUE  // it gives one element at a time
#undef WORDS_READ
#undef SUBNORMAL
#define WORDS_READ 0
#define SUBNORMAL 0
#endif

#define BEFORE (TAPS == 4)  // taps before a point's cell
#define TAP_ROWS (RANK == 2 ? TAPS : TAPS * TAPS)
#define CHANNEL(c) (REVERSED ? CHANNELS - 1 - (c) : (c))  // its place in memory

typedef VEC(uint, W) Words;
typedef struct { Reals of[RANK][TAPS]; } Weights;

INLINE void weigh(Weights *weights, const Footing *footing)
{
#if TAPS > 1
    EVERY_AXIS {
        const Reals t = footing->t[k], s = 1 - t;
        Reals *own = weights->of[k];
#if TAPS == 2
        own[0] = s, own[1] = t;
#else  // Keys's cubic with a = -3/4, in factors, so that a weight near 0 keeps its digits
        const Reals outer = -0.75f * s * t;
        own[0] = outer * s, own[3] = outer * t;
        own[1] = s * fma(t, fma(t, (Reals)-1.25f, (Reals)1), (Reals)1);
        own[2] = t * fma(s, fma(s, (Reals)-1.25f, (Reals)1), (Reals)1);
#endif
    }
#endif
}

// Adds a term, or starts with it. One of weight 0 is left out, unless it is known to be finite.
INLINE Sums plus_term(const Sums sum, const bool is_first, const Reals weight, Sums x, const bool is_finite)
{
#if TAPS == 1
    return x;
#else
    if (!is_finite) x = weight != 0 ? x : (Sums)0;
    return is_first ? weight * x : fma(weight, x, sum);
#endif
}

#if WORDS_READ
// The words that start `row` elements after each offset, whatever their alignment.
INLINE void read_words(Words *words, global const IN *in, const Offsets offsets, const idx row)
{
#if ON_CPU
    in += row;
    idx at[W];
    VSTORE(W)(offsets, 0, at);
    UNROLL for (int j = 0; j + 1 < WORDS_READ; j += 2) {
#define PAIR(lane) as_ulong(VLOAD(8)(0, (global const uchar *)(in + at[lane]) + 4 * j))
#if W == 8  // so that no word leaves its half of a register
        const uint8 a = as_uint8((ulong4)(PAIR(0), PAIR(1), PAIR(4), PAIR(5)));
        const uint8 b = as_uint8((ulong4)(PAIR(2), PAIR(3), PAIR(6), PAIR(7)));
        words[j] = (Words)(a.s02, b.s02, a.s46, b.s46), words[j + 1] = (Words)(a.s13, b.s13, a.s57, b.s57);
#else
        VEC(ulong, W) pairs;
        EVERY_LANE LANE(ulong, pairs, lane) = PAIR(lane);
        words[j] = TO(uint, W, pairs), words[j + 1] = TO(uint, W, pairs >> 32);
#endif
    }
    if (WORDS_READ % 2)
        EVERY_LANE LANE(uint, words[WORDS_READ - 1], lane) = as_uint(VLOAD(4)(WORDS_READ - 1, (global const uchar *)(in + at[lane])));
#else
    const uint skew = (size_t)in % 4;
    const idx byte = ((uidx)offsets + (EVEN_ROWS ? 0 : (uidx)row)) * (uidx)sizeof(IN) + skew;
    global const uchar *start = (global const uchar *)(EVEN_ROWS ? in + row : in) - skew;
    global const uint *aligned = (global const uint *)start + (byte >> 2);
    const uint run = ((TAPS - 1) * PIXEL + CHANNELS) * sizeof(IN);
    const uint last = (uint)byte % 4 + run > 4 * WORDS_READ ? aligned[WORDS_READ] : 0;  // few lanes need it
    UNROLL for (int j = 0; j < WORDS_READ; j++)
        words[j] = word_after(aligned[j], j + 1 < WORDS_READ ? aligned[j + 1] : last, byte);
#endif
}

INLINE Sums cut(const Words *words, const int element)
{
    const int byte = element * sizeof(IN);
    Words bits = words[byte / 4] >> byte % 4 * 8 & 0xffffffffU >> (32 - 8 * sizeof(IN));
#ifdef ASSEMBLY
    const uint4 bytes = BYTES_OF(words[byte / 4]);
    if (sizeof(IN) == 1) bits = LANE(const uint, bytes, byte % 4);
#endif
#if SUBNORMAL
    return AS(float, W, bits);
#else
    return LOAD_BITS(bits, W);
#endif
}
#endif

INLINE VEC(IN, W) gather(const Params p, global const IN *in, const Offsets offsets, const int further)
{
    VEC(IN, W) x;
#ifdef PROLOGUE
#pragma unroll 1
    for (int lane = 0; lane < W; lane++)
        LANE(IN, x, lane) = prologue1(p.fused, INPUT_INDEX(p.fused, in) + LANE(idx, offsets, lane) + further, 1, 1);
#else
    EVERY_LANE LANE(IN, x, lane) = (in + LANE(idx, offsets, lane))[further];
#endif
    return x;
}

// `firsts` are the offsets of the first taps.
INLINE void blend_inside(Results *results, const Params p, global const IN *in, const Offsets *firsts, const Footing *footing)
{
    Weights weights;
    weigh(&weights, footing);
    Sums sums[CHANNELS], layers[CHANNELS];
    UNROLL for (int row = 0; row < TAP_ROWS; row++) {
        const int y = row % TAPS, z = row / TAPS;
#if WORDS_READ
        Words words[WORDS_READ];
        read_words(words, in, *firsts, y * p.y_in + z * p.z_in);
#else  // added without a sign, or a GPU would add them in 64 bits
        const Offsets offsets = AS(INDEX, W, AS(CAT(u, INDEX), W, *firsts) + (uidx)(y * p.y_in + z * p.z_in));
#endif
        EVERY_CHANNEL {
            Sums line = 0;
            EVERY_TAP {
#if WORDS_READ
                const Sums x = cut(words, tap * PIXEL + CHANNEL(c));
#else
                const VEC(IN, W) read = gather(p, in, PIXEL ? offsets : offsets + tap * p.x_in, tap * PIXEL + CHANNEL(c));
                const Sums x = LOAD(read, W);
#endif
                line = plus_term(line, tap == 0, weights.of[0][tap] * (SUBNORMAL ? 0x1p100f : 1), x, FINITE);
            }
            layers[c] = plus_term(y ? layers[c] : line, y == 0, weights.of[1][y] * (SUBNORMAL ? 0x1p49f : 1), line, FINITE);
            if (y == TAPS - 1)
                sums[c] = RANK == 2 ? layers[c]
                    : plus_term(z ? sums[c] : line, z == 0, weights.of[RANK - 1][z], layers[c], FINITE);
        }
    }
    EVERY_CHANNEL results[c] = STORE_INSIDE(sums[c], W);
}
