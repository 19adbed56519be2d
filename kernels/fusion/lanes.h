// The formulas at vector width N: prologue<N> and epilogue<N> give their elements, and put<N> writes the
// target's. Included once for each width.

#include CONVERTED

#ifdef CONVERTED
// Given the converted input.
INLINE VEC(PROLOGUE_OUT, N) CAT(prologue_of, N)(const Fused h, const idx index, const idx spacing, const int count,
                                                const VEC(INTO_TYPE, N) CAT(x, CONVERTED_INPUT))
{
    COMPUTE_PROLOGUE
}

INLINE VEC(PROLOGUE_OUT, N) CAT(prologue, N)(const Fused h, const idx index, const idx spacing, const int count)
{
    return CAT(prologue_of, N)(h, index, spacing, count, CAT(converted, N)(h, index, spacing, count));
}

#if N == 1
// The CONVERTED_STEP elements of the pixel that begins at `index`, for the price of one.
INLINE void prologue_pixel(const Fused h, const idx index, PROLOGUE_OUT *elements)
{
    const Sample s = sample_of(h, index);
    INTO_TYPE converted[4];
    converted_pixels1(s, s.x, 1, converted);
    UNROLL for (int k = 0; k < CONVERTED_STEP; k++) elements[k] = prologue_of1(h, index + k, 1, 1, converted[k]);
}
#endif
#elif defined(PROLOGUE) && (N == 1 || !PROLOGUE_COMPLEX)
INLINE VEC(PROLOGUE_OUT, N) CAT(prologue, N)(const Fused h, const idx index, const idx spacing, const int count)
{
#if PROLOGUE_VECTORS || N == 1
    COMPUTE_PROLOGUE
#else
    PROLOGUE_OUT results[N];
#pragma unroll 1
    for (int lane = 0; lane < N; lane++) results[lane] = prologue1(h, index + min(lane, count - 1) * spacing, 1, 1);
    return VLOAD(N)(0, results);
#endif
}
#endif

#if defined(EPILOGUE) && (N == 1 || !EPILOGUE_COMPLEX)
INLINE VEC(EPILOGUE_OUT, N) CAT(epilogue, N)(const Fused h, const idx index, const idx spacing, const int count,
                                             VEC(EPILOGUE, N) EPILOGUE_OWN)
{
#if EPILOGUE_VECTORS || N == 1
    EPILOGUE_ARRAYS(READ_ARRAY)
    EPILOGUE_SCALARS(READ_SCALAR)
    EPILOGUE_TABLES(READ_TABLE)
    EPILOGUE_COMPUTE(N)
    return EPILOGUE_RESULT(N);
#else
    EPILOGUE own[N];
    EPILOGUE_OUT results[N];
    VSTORE(N)(EPILOGUE_OWN, 0, own);
#pragma unroll 1
    for (int lane = 0; lane < N; lane++)
        results[lane] = epilogue1(h, index + min(lane, count - 1) * spacing, 1, 1, own[lane]);
    return VLOAD(N)(0, results);
#endif
}

EPILOGUE_TARGET(DEFINE_PUT)
#endif
