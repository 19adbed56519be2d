// The samples of N neighbouring pixels, as a vector for each place. Included once for each width.
//
// Macros: those of images.h, and
//   READ_SAMPLES(n, to, address)  sets a vector. It may use the function's `context` and `multiple`.
//   READ_CONTEXT                  the type of that context

// The source is dense, unless N is 1. x is a multiple of `multiple`, which is a constant.
INLINE void CAT(read_pixels, N)(const READ_CONTEXT context, global const FROM_TYPE *image, const Geometry g,
                                const idx y, const idx x, const int multiple, VEC(FROM_TYPE, N) *samples)
{
#define ADDRESS_OF(x, place) (image + sample_at(FROM_STORAGE, g, y, x, place))
#if N == 1 && FROM_STORAGE == STORED_SEMIPLANAR && FROM_DENSE
    READ_SAMPLES(1, samples[0], ADDRESS_OF(x, 0))
    {
        const int multiple = 2;
        VEC(FROM_TYPE, 2) pair;
        READ_SAMPLES(2, pair, ADDRESS_OF(x, 1))
        samples[1] = pair.s0, samples[2] = pair.s1;
    }
#elif N == 1 || FROM_STORAGE == STORED_PLANAR
    UNROLL for (int place = 0; place < FROM_CHANNELS; place++) { READ_SAMPLES(N, samples[place], ADDRESS_OF(x, place)) }
#elif FROM_STORAGE == STORED_INTERLEAVED && GROUP == 1 && FROM_CHANNELS == 4 && FROM_SIZE == 1 && N == 16
    uchar16 run[4];
    UNROLL for (int k = 0; k < 4; k++) { READ_SAMPLES(N, run[k], ADDRESS_OF(x, 0) + k * N) }
    const uint16 pixels = (uint16)(as_uint4(run[0]), as_uint4(run[1]), as_uint4(run[2]), as_uint4(run[3]));
    UNROLL for (int place = 0; place < 4; place++) samples[place] = convert_uchar16(pixels >> 8 * place);
#elif FROM_STORAGE == STORED_INTERLEAVED
    VEC(FROM_TYPE, N) run[FROM_CHANNELS];
    UNROLL for (int k = 0; k < FROM_CHANNELS; k++) { READ_SAMPLES(N, run[k], ADDRESS_OF(x, 0) + k * N) }
    UNROLL for (int place = 0; place < FROM_CHANNELS; place++) {
#if IS_BLENDED(FROM_CHANNELS, N)
#define WHICH(j) (FROM_MASK)((THIRD_OF(j - place, N) * 3 + place) / N)
        const VEC(FROM_TYPE, N) unsorted = ONE_OF_THREE(FROM_MASK, N, run[0], run[1], run[2], WHICH);
#undef WHICH
#define PICK(j) LANE(const FROM_TYPE, unsorted, (3 * j + place) % N)
#else
#define PICK(j) SAMPLE_OF(FROM_TYPE, N, run, j * FROM_CHANNELS + place)
#endif
        samples[place] = PICKED(FROM_TYPE, N, PICK);
    }
#else
    // The even lanes have the chroma of the pairs from x on, and the odd ones of those from x + 1 on.
    const idx starts[2] = {multiple > 1 ? x : x & -2, multiple > 1 ? x : (x + 1) & -2};
#if FROM_STORAGE == STORED_PAIRED
    VEC(FROM_TYPE, N) run[2][2];
    UNROLL for (int k = 0; k < 4; k++) {
        READ_SAMPLES(N, run[k / 2][k % 2], ADDRESS_OF(starts[k / 2], 0) + k % 2 * N)
    }
#define LUMA(j) (starts[0] == x ? SAMPLE_OF(FROM_TYPE, N, run[0], 2 * j) \
                                : SAMPLE_OF(FROM_TYPE, N, run[j % 2], 2 * (j ^ 1)))
    samples[0] = PICKED(FROM_TYPE, N, LUMA);
#undef LUMA
#define PICK(j) SAMPLE_OF(FROM_TYPE, N, run[j % 2], j / 2 * 4 + 2 * place - 1)
#elif FROM_STORAGE == STORED_SEMIPLANAR
    READ_SAMPLES(N, samples[0], ADDRESS_OF(x, 0))
    VEC(FROM_TYPE, N) run[2];
    UNROLL for (int k = 0; k < 2; k++) { READ_SAMPLES(N, run[k], ADDRESS_OF(starts[k], 1)) }
#define PICK(j) LANE(FROM_TYPE, run[j % 2], j / 2 * 2 + place - 1)
#else
    READ_SAMPLES(N, samples[0], ADDRESS_OF(x, 0))
    VEC(FROM_TYPE, HALVED(N)) run[2][2];
    UNROLL for (int k = 0; k < 4; k++) {
        READ_SAMPLES(HALVED(N), run[k / 2][k % 2], ADDRESS_OF(starts[k / 2], 1 + k % 2))
    }
#define PICK(j) LANE(FROM_TYPE, run[j % 2][place - 1], j / 2)
#endif
    UNROLL for (int place = 1; place < 3; place++) samples[place] = PICKED(FROM_TYPE, N, PICK);
#endif
#undef PICK
#undef ADDRESS_OF
}
