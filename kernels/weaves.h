// Reading LANES elements that lie close together in a pattern, such as pixels with their channels reversed,
// by whole vectors and a shuffle. The pattern is known to the compiler. It is this list of numbers:
//
//   period     after so many elements it repeats, `apart` elements further on
//   inner      a period is made of stretches of so many elements ...
//   near, far  ... with these strides within a stretch, and from one to the next
//   apart
//   width      CPU: elements in a load; GPU: 4-byte words in a load, or 0 to load each element by itself
//   loads
//
// READ_WEAVE(to, type, address, phase, pattern) starts `phase` elements into the period at `address`.

#define READ_WEAVE(to, type, address, phase, pattern) WEAVE_(to, type, address, phase, pattern)
#define PERIOD_OF(pattern) PERIOD_(pattern)
#define PERIOD_(period, inner, near, far, apart, width, loads) period

#define WOVEN_AT(j, period, inner, near, far, apart) \
    ((j) % period % inner * (near) + (j) % period / inner * (far) + (j) / period * (apart))

// Declares the lowest and the highest offset among `count` elements from `first` on.
#define WOVEN_RANGE(first, count, period, inner, near, far, apart)       \
    int low = INT_MAX, high = INT_MIN;                                   \
    UNROLL for (int j = first; j < first + count; j++) {                 \
        const int offset = WOVEN_AT(j, period, inner, near, far, apart); \
        low = offset < low ? offset : low;                               \
        high = offset > high ? offset : high;                            \
    }

#if WALKS
// A shuffle for each phase that whole vectors can reach. No load passes the highest element.
#define LOAD_START(j, width) (low + (j + 1) * width > high ? high + 1 - width : low + j * width)
#define WEAVE_(to, type, address, phase, period, inner, near, far, apart, width, loads)                \
    UNROLL for (int first = 0; first < period; first += (period | LANES) & -(period | LANES)) {        \
        if (period > 1 && (phase) != first) continue;                                                  \
        WOVEN_RANGE(first, LANES, period, inner, near, far, apart)                                     \
        VEC(type, width) whole[loads];                                                                 \
        UNROLL for (int j = 0; j < loads; j++)                                                         \
            READ_WHOLE(whole[j], type, width, (address) + LOAD_START(j, width))                        \
        UNROLL for (int lane = 0; lane < LANES; lane++) {                                              \
            const int offset = WOVEN_AT(first + lane, period, inner, near, far, apart);                \
            const int j = (offset - low) / width;                                                      \
            LANE(type, to, lane) = LANE(type, whole[j], offset - LOAD_START(j, width));                \
        }                                                                                              \
    }

// Of a vector that is only picked from, Intel's compiler would load each lane by itself, and Oclgrind's
// would make one integer, too wide to simulate.
#if INTEL_CPU
#define READ_WHOLE(to, type, n, address) READ_PACKED(to, volatile, type, n, address)
#elif CLANG_CPU
#define READ_WHOLE READ_ANYWHERE
#else
#define READ_WHOLE(to, type, n, address) VSTORE(n)(VLOAD(n)(0, address), 0, (private type *)&(to));
#endif

// PoCL's vload reads small elements one by one.
#define READ_ANYWHERE(to, type, n, address) READ_PACKED(to, , type, n, address)
#define READ_PACKED(to, qualifier, type, n, address)                             \
    {                                                                            \
        typedef struct __attribute__((packed)) { VEC(type, n) lanes; } Anywhere; \
        to = ((global const qualifier Anywhere *)(address))->lanes;              \
    }

#else
// Each hexadecimal digit of `picks` names one of the eight bytes of a and b.
INLINE uint permuted_bytes(const uint a, const uint b, const uint picks)
{
    uint word = 0;
#if PTX
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(a), "r"(b), "r"(picks));
#else
    // With `|` in place of bitselect, LLVM makes funnel shifts, which Oclgrind lacks.
    UNROLL for (int i = 0; i < 4; i++)
        word = bitselect(word, (picks >> 4 * i & 4 ? b : a) >> (picks >> 4 * i & 3) * 8 << 8 * i, 0xffu << 8 * i);
#endif
    return word;
}

// A word of four bytes, given by their constant numbers and the words that hold them. Mostly those are two.
INLINE uint word_of(const uint *from, const int *bytes)
{
    const int first = bytes[0] / 4, other = bytes[1] / 4 != first ? 1 : bytes[2] / 4 != first ? 2 : 3;
    const int second = (other == 1 ? bytes[1] : other == 2 ? bytes[2] : bytes[3]) / 4;
    uint picks = 0;
    bool has_two = true;
    UNROLL for (int i = 0; i < 4; i++) {
        picks |= (bytes[i] % 4 + 4 * (bytes[i] / 4 != first)) << 4 * i;
        has_two &= bytes[i] / 4 == first || bytes[i] / 4 == second;
    }
    if (has_two) return permuted_bytes(from[0], other == 1 ? from[1] : other == 2 ? from[2] : from[3], picks);
    return permuted_bytes(permuted_bytes(from[0], from[1], bytes[0] % 4 | (4 + bytes[1] % 4) << 4),
                          permuted_bytes(from[2], from[3], bytes[2] % 4 | (4 + bytes[3] % 4) << 4), 0x5410);
}

// Neighbouring work-items have different phases, so they share one shuffle, from the period's start, and
// then drop what precedes their phase. It is for elements of one or two bytes, and periods of up to 16 bytes.
// The loads are aligned: they start at or before the lowest element, and may pass the highest.
#define WEAVE_(to, type, address, phase, period, inner, near, far, apart, width, loads)                \
    {                                                                                                  \
        WOVEN_RANGE(0, LANES + period - 1, period, inner, near, far, apart)                            \
        global const type *lowest = (address) + low;                                                   \
        const int dropped = phase, size = sizeof(type);                                                \
        uint words[width * loads + 4] = {0}, woven[12] = {0};                                          \
        if (width) {                                                                                   \
            const uint skip = (uint)(size_t)lowest & (4 * width - size);                               \
            global const uint *aligned = (global const uint *)((global const uchar *)lowest - skip);   \
            UNROLL for (int j = 0; j < width * loads; j += 4) {                                        \
                uint4 word;                                                                            \
                if (width == 4) word = *(global const uint4 *)(aligned + j);                           \
                else UNROLL for (int i = 0; i < 4; i++) LANE(uint, word, i) = j + i < loads ? aligned[j + i] : 0; \
                words[j] = word.x, words[j + 1] = word.y, words[j + 2] = word.z, words[j + 3] = word.w; \
            }                                                                                          \
            DROP_BYTES(words, width * loads, skip, 4 * width - 1)                                      \
        }                                                                                              \
        UNROLL for (int k = 0; 4 * k < (LANES + period - 1) * size; k++) {                             \
            uint from[4];                                                                              \
            int bytes[4];                                                                              \
            UNROLL for (int i = 0; i < 4; i++) {                                                       \
                const int j = (4 * k + i) / size < LANES + period - 1 ? (4 * k + i) / size : 4 * k / size;\
                const int offset = WOVEN_AT(j, period, inner, near, far, apart) - low;                 \
                bytes[i] = width ? offset * size + i % size : 4 * offset + i % size;                   \
                from[i] = width ? words[bytes[i] / 4] : (uint)lowest[offset];                          \
            }                                                                                          \
            woven[k] = word_of(from, bytes);                                                           \
        }                                                                                              \
        if (period > 1) DROP_BYTES(woven, 8, dropped * size, (period - 1) * size)                      \
        const uint4 result = (uint4)(woven[0], woven[1], woven[2], woven[3]);                          \
        to = ((union { uint4 words; VEC(type, LANES) lanes; }){result}).lanes;                         \
    }

#if PTX
#define BYTES_FROM(a, b, skip) permuted_bytes(a, b, 0x3210 + 0x1111 * (skip))
#else
#define BYTES_FROM(a, b, skip) (uint)(((ulong)(b) << 32 | (a)) >> (skip) * 8)
#endif

// Moves `count` words down by `skip` bytes, which is at most `most` and below 16. Two more words follow them.
#define DROP_BYTES(words, count, skip, most)                                                     \
    {                                                                                            \
        UNROLL for (int step = 2; step > 0; step--)                                              \
            UNROLL for (int j = 0; j < count; j++)                                               \
                words[j] = 4 * step <= most && (skip) & 4 * step ? words[j + step] : words[j];   \
        UNROLL for (int j = 0; j < count; j++)                                                   \
            words[j] = BYTES_FROM(words[j], words[j + 1], (skip) & 3);                           \
    }
#endif
