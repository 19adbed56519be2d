// Writing the channels of W pixels.
//
// Macros
//   PACKED        whether the result has the CHANNELS of a row's pixels one after the other
//   STAGED_PITCH  if not 0, a GPU collects such rows in local memory, so many bytes apart and at most TILE_ROWS of them.
//                 Each is as far from a multiple of 16 bytes as in the result, and is written in whole words.

#ifdef EPILOGUE
#define PITCH 0
#else
#define PITCH STAGED_PITCH
#endif
#define FLUSH_TEAM (GROUP < 4 ? GROUP : 4)  // work-items that write a row

#if PITCH
INLINE int skew_of(global const OUT *out, const Params p, const int y)
{
    return ((uint)(size_t)out + (uint)y * (uint)p.y_out * (uint)sizeof(OUT)) % 16;
}

INLINE void flush(const Params p, global OUT *out, local const uchar *staged, const int width, const int height)
{
    const int me = get_local_id(0), lanes = 16 / sizeof(OUT), length = width * CHANNELS;
    for (int y = me / FLUSH_TEAM; y < height; y += GROUP / FLUSH_TEAM) {
        const int skew = skew_of(out, p, y), head = min((int)((16 - skew) % 16 / sizeof(OUT)), length);
        const int words = (length - head) / lanes;
        local const OUT *from = (local const OUT *)(staged + y * PITCH + skew);
        global OUT *to = out + y * p.y_out;
#pragma unroll 1
        for (int k = me % FLUSH_TEAM; k < words; k += FLUSH_TEAM)
            ((global uint4 *)(to + head))[k] = ((local const uint4 *)(from + head))[k];
#pragma unroll 1
        for (int k = me % FLUSH_TEAM; k < length - words * lanes; k += FLUSH_TEAM) {
            const int end = k < head ? k : k + words * lanes;
            to[end] = from[end];
        }
    }
}
#endif

// A CPU's whole vectors, into a row that is PACKED.
INLINE void put_packed(global OUT *to, const Results *results)
{
#if CHANNELS > 2 && W == 8 && !defined(EPILOGUE)
    if (sizeof(OUT) == 1) {
        Words pixels = 0;
        EVERY_CHANNEL pixels |= (TO(uint, W, results[c]) & 255) << 8 * c;
        const uchar16 low = as_uchar16(pixels.lo), high = as_uchar16(pixels.hi);
        global uchar *bytes = (global uchar *)to;
        if (CHANNELS == 4) {
            VSTORE(16)(low, 0, bytes), VSTORE(16)(high, 1, bytes);
        } else {
            const uchar16 rest = high.s01245689acde0000;
            VSTORE(16)(low.s01245689acde0000, 0, bytes);
            VSTORE(8)(rest.lo, 0, bytes + 12), VSTORE(4)(rest.s89ab, 0, bytes + 20);
        }
        return;
    }
#endif
    EVERY_CHANNEL {
        Results part;
        EVERY_LANE LANE(OUT, part, lane) = LANE(OUT, results[(c * W + lane) % CHANNELS], (c * W + lane) / CHANNELS);
#ifdef EPILOGUE
        PUT_LANES(to + c * W, 1, W, &part);
#else
        VSTORE(W)(part, c, to);
#endif
    }
}

// The `count` pixels from (x, y) on, in the tile that starts at `out`.
INLINE void put_pixels(const Params p, global OUT *out, local uchar *staged, const int x, const int y, const int count,
                       const Results *results)
{
#if PITCH
    EVERY_LANE {
        const int row = y + lane * GAP;
        local OUT *to = (local OUT *)(staged + row * PITCH + skew_of(out, p, row)) + x * CHANNELS;
        EVERY_CHANNEL to[c] = LANE(OUT, results[c], lane);
    }
#else
    const idx spacing = GAP * (DOWN ? p.y_out : p.x_out);
    out += x * p.x_out + y * p.y_out;
    if (ON_CPU && PACKED && count == W) {
        put_packed(out, results);
        return;
    }
    EVERY_CHANNEL {
#ifdef EPILOGUE
        PUT_LANES(out + c * p.c_out, spacing, count, results + c);
#else
        if (ON_CPU && spacing == 1 && count == W)
            VSTORE(W)(results[c], 0, out + c * p.c_out);
        else
            EVERY_LANE if (lane < count) out[c * p.c_out + lane * spacing] = LANE(OUT, results[c], lane);
#endif
    }
#endif
}
