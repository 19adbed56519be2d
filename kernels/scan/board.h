// Where the work-groups of one launch post Totals for each other. It starts out zero.
//
// OpenCL 1.2 orders nothing between groups, so each word of a notice vouches for itself: it has three bytes of the
// Total, and a bit that says so. Whoever posts a notice posts the same bits.
//
// Macros
//   FRESH_LOADS  whether a volatile load sees what other groups have written. If not, atomics do the reading.

#define QUADS ((int)(sizeof(Total1) + 11) / 12)
#define POSTED (1u << 24)

typedef struct { uint4 quads[QUADS]; } Notice;

// By the whole group.
INLINE void post(global Notice *notice, local const Total1 *total)
{
    for (int word = get_local_id(0); word < 4 * QUADS; word += GROUP) {
        uint bits = POSTED;
        UNROLL for (int k = 0; k < 3; k++)
            if (3 * word + k < sizeof(Total1)) bits |= ((local const uchar *)total)[3 * word + k] << 8 * k;
        atomic_xchg((global uint *)notice + word, bits);
    }
}

// False if it is not there after so many more looks.
INLINE bool read_notice(global Notice *notice, Total1 *total, int patience)
{
    uint4 quads[QUADS];
    uint posted;
    do {
        posted = POSTED;
        UNROLL for (int k = 0; k < QUADS; k++) {
            global uint *at = (global uint *)notice + 4 * k;
            if (FRESH_LOADS) quads[k] = *(volatile global uint4 *)at;
            else quads[k] = (uint4)(atomic_or(at, 0), atomic_or(at + 1, 0), atomic_or(at + 2, 0), atomic_or(at + 3, 0));
            posted &= quads[k].x & quads[k].y & quads[k].z & quads[k].w;
        }
    } while (!posted && patience-- > 0);

    union { uint words[3 * QUADS]; Total1 total; } found;
    UNROLL for (int k = 0; k < QUADS; k++) {
        const uint4 bytes = quads[k] & (POSTED - 1);
        found.words[3 * k] = bytes.x | bytes.y << 24;
        found.words[3 * k + 1] = bytes.y >> 8 | bytes.z << 16;
        found.words[3 * k + 2] = bytes.z >> 16 | bytes.w << 8;
    }
    if (posted) *total = found.total;
    return posted;
}
