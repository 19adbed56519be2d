// Where the samples of an image lie, and what the templates of this folder share.
//
// Macros, each with FROM_ for the source and with INTO_ for the target
//   _TYPE      of a sample in memory
//   _SIZE      its bytes
//   _MASK      a signed integer of that size
//   _CHANNELS  of a pixel, once a frame's chroma is spread out
//   _PLACES    for each channel of the model, its place in a pixel
//   _STORAGE   one of those below
//   _DENSE     whether the samples of neighbouring pixels can be moved in vectors
//   _WORD      on a GPU, a type to whose size such vectors are aligned

#define STORED_PLANAR 0       // each place is a stride from the one before
#define STORED_INTERLEAVED 1  // that stride is 1, and pixels follow each other
#define STORED_SEMIPLANAR 2   // NV12: below the luma, a row of pairs of chroma for each two rows
#define STORED_TRIPLANAR 3    // I420: below the luma, two planes of chroma, with two of their rows to a row
#define STORED_PAIRED 4       // YUYV: each pixel has its luma, and half of the chroma that two share

#define MODEL_RGB 0
#define MODEL_GRAY 1
#define MODEL_HSV 2
#define MODEL_LAB 3
#define MODEL_YCBCR 4

typedef struct {
    idx width, height;
    idx x, y, channel;  // strides
} Geometry;

INLINE idx sample_at(const int storage, const Geometry g, const idx y, const idx x, const int place)
{
    if (storage <= STORED_INTERLEAVED || place == 0) return y * g.y + x * g.x + place * g.channel;
    const idx pair = (x & -2) + place - 1;
    if (storage == STORED_PAIRED) return y * g.y + pair * g.x + g.channel;
    if (storage == STORED_SEMIPLANAR) return (g.height + (y >> 1)) * g.y + pair * g.x;
    const idx row = (y >> 1) + (place - 1) * (g.height >> 1);
    return (g.height + (row >> 1)) * g.y + ((row & 1) * (g.width >> 1) + (x >> 1)) * g.x;
}

// The strides that vectors imply, so that a compiler knows them.
INLINE Geometry geometry_of(const int storage, const bool dense, const int channels, const Geometry g)
{
    const int pixel = storage == STORED_INTERLEAVED ? channels : storage == STORED_PAIRED ? 2 : 1;
    return (Geometry){g.width, g.height, dense ? pixel : g.x, g.y, dense && pixel > 1 ? 1 : g.channel};
}

// The vector whose lane j is PICK(j).
#define PICKED(type, n, PICK) ((VEC(type, n))(CAT(PICKS_, n)(PICK, 0)))
#define PICKS_1(PICK, j) PICK((j))
#define PICKS_2(PICK, j) PICK((j)), PICK((j + 1))
#define PICKS_4(PICK, j) PICKS_2(PICK, j), PICKS_2(PICK, j + 2)
#define PICKS_8(PICK, j) PICKS_4(PICK, j), PICKS_4(PICK, j + 4)
#define PICKS_16(PICK, j) PICKS_8(PICK, j), PICKS_8(PICK, j + 8)
#define SAMPLE_OF(type, n, vectors, at) LANE(type, (vectors)[(at) / (n)], (at) % (n))

// A CPU sorts three channels by one permutation of each, and by blends: in the three vectors of n pixels, a lane
// has each channel once. Left to itself, a compiler takes several times as many steps.
#define IS_BLENDED(channels, n) (GROUP == 1 && channels == 3 && n > 2)
#define THIRD_OF(j, n) ((j) * (n == 8 ? 3 : 11) & (n - 1))  // modulo n
#define ONE_OF_THREE(mask, n, a, b, c, WHICH) \
    select(select(a, b, PICKED(mask, n, WHICH) == (mask)1), c, PICKED(mask, n, WHICH) == (mask)2)

#define HALVED(n) CAT(HALVED_, n)
#define HALVED_1 1
#define HALVED_2 1
#define HALVED_4 2
#define HALVED_8 4
#define HALVED_16 8

// Copies a vector between private and global memory, in the widest words that its address allows.
#define MOVE_WORDS(word, vector_type, to_space, to, from_space, from)            \
    if (sizeof(vector_type) <= sizeof(word))                                     \
        *(to_space vector_type *)(to) = *(from_space const vector_type *)(from); \
    else                                                                         \
        UNROLL for (int w_ = 0; w_ < sizeof(vector_type) / sizeof(word); w_++)   \
            ((to_space word *)(to))[w_] = ((from_space const word *)(from))[w_];
