// Vectors in global memory: reading LANES elements of type IN, and writing any width.
//
// Macros
//   ACCESS  PLAIN    neighbouring elements at any address: right for a CPU, and for wide elements
//           ALIGNED  the planner has proved that every vector starts at a multiple of its size
//           SHIFTED  16 bytes of small elements at any address, cut from two aligned words;
//                    on NVIDIA this is several times faster than vload16
//           SPACED   elements `spacing` apart

#include "shifted.h"

#define PLAIN 0
#define ALIGNED 1
#define SHIFTED 2
#define SPACED 3

typedef VEC(IN, LANES) InLanes;

// fetch(p) may touch the elements from p to p + FETCH_REACH, and nothing after them.
#define FETCH_REACH (ACCESS == SHIFTED ? 2 * LANES - 1 : LANES - 1)

INLINE InLanes fetch(global const IN *p, const idx spacing)
{
#if LANES == 1 || ACCESS == ALIGNED
    return *(global const InLanes *)p;
#elif ACCESS == PLAIN
    return VLOAD(LANES)(0, p);
#elif ACCESS == SHIFTED
    return AS(IN, LANES, shifted_word((global const uchar *)p));
#else
#define PICK2(k) p[(k) * spacing], p[((k) + 1) * spacing]
#define PICK4(k) PICK2(k), PICK2((k) + 2)
#define PICK8(k) PICK4(k), PICK4((k) + 4)
#define PICK16(k) PICK8(k), PICK8((k) + 8)
    return (InLanes)(CAT(PICK, LANES)(0));
#endif
}

// For the few vectors at the end of an array: lanes past `last` repeat it.
INLINE InLanes fetch_up_to(global const IN *p, global const IN *last)
{
    InLanes x;
    UNROLL for (int lane = 0; lane < LANES; lane++)
        LANE(IN, x, lane) = *(p + lane < last ? p + lane : last);
    return x;
}

// Writes the n-wide vector v at p, which may have any alignment.
#if GROUP == 1
#define PUT(n, p, v) VSTORE(n)(v, 0, p)
#else
#define PUT(n, p, v)                                                  \
    do {                                                              \
        if (n > 1 && (size_t)(p) % sizeof(VEC(OUT, n)) == 0)          \
            *(global VEC(OUT, n) *)(p) = (v);                         \
        else                                                          \
            VSTORE(n)(v, 0, p);                                  \
    } while (0)
#endif
