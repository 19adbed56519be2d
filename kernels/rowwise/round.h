// Round T: one pass along the row. The loader includes it once for each round.

CAT(BEFORE_, T)(LANES)
CAT(FOLDS_, T)(OPEN)
#if UNROLLED
{
    const idx first = 0;
    CAT(FOLDS_, T)(BEGIN)
    UNROLL for (int step = 0; step < STEPS; step++) {
#else
ROLLED for (idx first = 0; first < p.steps; first += CHUNK) {
    CAT(FOLDS_, T)(BEGIN)
    STREAMED for (idx step = first; step < min(first + CHUNK, p.steps); step++) {
#endif
        // A step past the end is moved back, so that the loads need no branch.
        const idx wanted = (member + (step << team_log)) * (ACROSS ? 1 : LANES);
        const idx at = OVERSHOOTS ? min(wanted, row.size.value - (ACROSS ? 1 : LANES)) : wanted;
        const int repeated = GROUP > 1 ? 0 : ACROSS ? repeated_columns : (int)(wanted - at);
        const idx ahead = T == 0 ? p.ahead : p.later_ahead;
        CAT(STEP_, T)(LANES)
        CAT(FOLDS_, T)(ABSORB)
    }
    CAT(FOLDS_, T)(MERGE)
}
CAT(FOLDS_, T)(CLOSE)

#if TEAMS
if (CAT(HAS_FOLDS_, T)) {
    CAT(FOLDS_, T)(SHARE)
    barrier(CLK_LOCAL_MEM_FENCE);
    ROLLED for (int staying = 1 << team_log >> 1; staying > 0; staying >>= 1) {
        if (member < staying) { CAT(FOLDS_, T)(JOIN) }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    CAT(FOLDS_, T)(LEARN)
}
#endif
CAT(FOLDS_, T)(NAME)
