// From a Total of width N to the element that is stored.

INLINE VEC(OUT, N) W(finish)(const Params p, W(Total) total)
{
#if defined(STEPS)
    return STORE(rint(STEPS(total, N)) + (float)p.out_zero_point, N);
#elif defined(FINISH) && defined(SKIPS_NAN)
    const W(RealCount) freedom = REAL_COUNT(total.count) - VALUE(DIVISOR, p.value);
    const W(RealCount) divisor = freedom > 0 ? freedom : (W(RealCount))(NAN);
    return STORE(FINISH(total, divisor, N), N);
#elif defined(FINISH)
    const DIVISOR divisor = fmax((DIVISOR)total.count - VALUE(DIVISOR, p.value), (DIVISOR)0);
    return STORE(FINISH(total, divisor, N), N);
#else
#ifdef ACCEPTS_INITIAL
    if (p.has_initial) total = W(merge)(W(only)((VEC(TOTAL, N))(VALUE(TOTAL, p.value)), 0), total);
#endif
    return STORE(W(result)(total), N);
#endif
}
