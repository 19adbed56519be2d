// How a kernel that may have an epilogue writes its results, of the type OUT. With one, their addresses are
// only indices.
//
// Macros
//   PUT_WIDTH  if defined, the lanes of PUT_LANES

#ifdef EPILOGUE
#define UNROLL_PUTS _Pragma("unroll 1")  // each has a copy of the formula
#define PUT_ONE(address, x) put_one(p.fused, OUTPUT_INDEX(p.fused, address), x)
#define PUT_LANES(address, spacing, count, results) \
    put_lanes(p.fused, OUTPUT_INDEX(p.fused, address), spacing, count, (private const OUT *)(results))

INLINE void put_one(const Fused h, const idx index, const OUT x)
{
    put1(h, index, 1, epilogue1(h, index, 1, 1, x));
}

#ifdef PUT_WIDTH
#define N PUT_WIDTH
// Writes the first `count` of N results, `spacing` apart.
INLINE void put_lanes(const Fused h, const idx index, const idx spacing, const int count,
                      private const OUT *results)
{
#if EPILOGUE_COMPLEX || N == 1
    EACH_LANE if (lane < count) put_one(h, index + lane * spacing, results[lane]);
#else
    const VEC(EPILOGUE_OUT, N) values = CAT(epilogue, N)(h, index, spacing, count, VLOAD(N)(0, results));
    if (spacing == 1) {
        CAT(put, N)(h, index, count, values);
    } else {
        EPILOGUE_OUT lanes[N];
        VSTORE(N)(values, 0, lanes);
        EACH_LANE if (lane < count) put1(h, index + lane * spacing, 1, lanes[lane]);
    }
#endif
}
#undef N
#endif
#else
#define UNROLL_PUTS UNROLL
#define PUT_ONE(address, x) (*(address) = (x))
#endif
