// A conversion inside another kernel's prologue, one of whose inputs is then an array that is never made. That
// is in C order, and its channels are last, or come before its rows, or there is only one. The source is dense.
// Included once for each width N by fusion/lanes.h, the narrowest first.
//
// Macros: those of images.h and models.h, and
//   CONVERTED_INPUT  the number of that input, whose operand is the source
//   CONVERTED_MAP    among the Fused's records: x, y and the channel stride of the source; then the map of its images
//   CONVERTED_RANK   of the second
//   FROM_WORD_2, _4  in place of FROM_WORD, for pixels that begin at a multiple of 2, or of 4

#if N == 1
#include "color/images.h"

#define IS_INTERLEAVED (INTO_STORAGE == STORED_INTERLEAVED)
#define CONVERTED_STEP (IS_INTERLEAVED ? INTO_CHANNELS : 1)  // indices from a pixel to the next
// Not an index, which a GPU would take from memory, nor a switch, which Oclgrind gets wrong.
#define AT_PLACE(x, place) \
    (INTO_CHANNELS == 1 ? x[0] : place & 2 ? (place & 1 ? x[INTO_CHANNELS - 1] : x[2]) : place & 1 ? x[1] : x[0])

#define READ_CONTEXT int
#if GROUP > 1
#define READ_SAMPLES(n, to, address)                                                                      \
    if (multiple == 4) { MOVE_WORDS(FROM_WORD_4, VEC(FROM_TYPE, n), private, &to, global, address) }      \
    else if (multiple == 2) { MOVE_WORDS(FROM_WORD_2, VEC(FROM_TYPE, n), private, &to, global, address) } \
    else to = VLOAD(n)(0, address);
#else
#define READ_SAMPLES(n, to, address) to = VLOAD(n)(0, address);
#endif

typedef struct {
    global const FROM_TYPE *image;
    Geometry geometry;
    idx y, x;
    int place;
} Sample;

INLINE Sample sample_of(const Fused h, idx index)
{
    const Record x = h.maps[CONVERTED_MAP + 1], y = h.maps[CONVERTED_MAP + 2];
    const Geometry g = {x.size.value, y.size.value, x.stride, y.stride, h.maps[CONVERTED_MAP + 3].stride};
    Sample s = {0, geometry_of(FROM_STORAGE, true, FROM_CHANNELS, g), 0, 0, 0};
    if (IS_INTERLEAVED) s.place = (uidx)index % INTO_CHANNELS, index = (uidx)index / INTO_CHANNELS;
    s.x = fast_divmod(&index, SIZE_OF(x));
    s.y = fast_divmod(&index, SIZE_OF(y));
    if (!IS_INTERLEAVED) s.place = (uidx)index % INTO_CHANNELS, index = (uidx)index / INTO_CHANNELS;
    s.image = CAT(h.array, CONVERTED_INPUT) + h.maps[CONVERTED_MAP].stride
              + offset_of(h, CONVERTED_MAP + 4, CONVERTED_RANK, index);
    return s;
}
#endif

#include "color/reads.h"
#include "color/models.h"

// The N pixels from x on, in the sample's row: vector k of all their elements, or else their one plane.
INLINE void CAT(converted_pixels, N)(const Sample s, const idx x, const int multiple, VEC(INTO_TYPE, N) *elements)
{
    VEC(FROM_TYPE, N) read[4];
    VEC(INTO_TYPE, N) made[4];
    CAT(read_pixels, N)(0, s.image, s.geometry, s.y, x, multiple, read);
    CAT(convert_pixels, N)(read, made);
    UNROLL for (int k = 0; k < CONVERTED_STEP; k++)
        elements[k] = IS_INTERLEAVED ? CAT(interleaved, N)(made, k) : AT_PLACE(made, s.place);
}

// Elements as in fusion/operands.h.
INLINE VEC(INTO_TYPE, N) CAT(converted, N)(const Fused h, const idx index, const idx spacing, const int count)
{
    const Sample s = sample_of(h, index);
    const idx width = s.geometry.width;
#if N == 1
    INTO_TYPE elements[4];
    converted_pixels1(s, s.x, 1, elements);
    return IS_INTERLEAVED ? AT_PLACE(elements, s.place) : elements[0];
#else
#if IS_INTERLEAVED && N > 2
    // Half as many pixels hold them all, and with 16 elements there is room to begin at an even one.
#define PIXELS HALVED(N)
    const int multiple = N < 16 ? 1 : FROM_STORAGE > STORED_INTERLEAVED ? 2 : 1;
    const idx x = min(s.x & -multiple, width - PIXELS);
    const int skipped = (s.x - x) * INTO_CHANNELS + s.place;
    if (spacing == 1 && count == N && x >= 0 && skipped + N <= PIXELS * INTO_CHANNELS) {
        VEC(INTO_TYPE, PIXELS) parts[4];
        parts[3] = 0;
        CAT(converted_pixels, PIXELS)(s, x, multiple, parts);
        const VEC(INTO_TYPE, N) low = (VEC(INTO_TYPE, N))(parts[0], parts[1]);
        const VEC(INTO_TYPE, N) high = (VEC(INTO_TYPE, N))(parts[2], parts[3]);
#if GROUP > 1 && defined(SHIFTED) && N * INTO_SIZE == 16
        return skipped == N ? high : AS(INTO_TYPE, N, shifted(as_uint4(low), as_uint4(high), skipped * INTO_SIZE));
#else
        const VEC(INTO_TYPE, N) both[2] = {low, high};
        return VLOAD(N)(0, (const INTO_TYPE *)both + skipped);
#endif
    }
#undef PIXELS
#elif !IS_INTERLEAVED
    if (spacing == 1 && count == N && s.x + N <= width) {
        VEC(INTO_TYPE, N) plane;
        CAT(converted_pixels, N)(s, s.x, 1, &plane);
        return plane;
    }
#endif
    VEC(INTO_TYPE, N) elements = 0;
#pragma unroll 1
    for (int lane = 0; lane < N; lane++) {
        const INTO_TYPE element = converted1(h, index + min(lane, count - 1) * spacing, 1, 1);
        UNROLL for (int k = 0; k < N; k++) if (k == lane) LANE(INTO_TYPE, elements, k) = element;
    }
    return elements;
#endif
}
