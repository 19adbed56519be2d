// The hook at vector width N: computed<N> gives the formula's elements, and put<N> writes the target's.
// Included once for each width.

INLINE VEC(HOOK_OUT, N) CAT(computed, N)(const Hook h, const idx place, const idx spacing, const int count,
                                         VEC(HOOK_IN, N) HOOK_OWN)
{
#if HOOK_VECTORS || N == 1
    HOOK_ARRAYS(READ_ARRAY)
    HOOK_SCALARS(READ_SCALAR)
    HOOK_COMPUTE(N)
    return HOOK_RESULT(N);
#else
    HOOK_IN own[N];
    HOOK_OUT results[N];
    VSTORE(N)(HOOK_OWN, 0, own);
#pragma unroll 1
    for (int lane = 0; lane < N; lane++)
        results[lane] = computed1(h, place + min(lane, count - 1) * spacing, 1, 1, own[lane]);
    return VLOAD(N)(0, results);
#endif
}

HOOK_TARGET(DEFINE_PUT)
