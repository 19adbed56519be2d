// What the work-items of a radix sort do together. Every one of the work-group calls these functions.
//
// Macros
//   TEAM     work-items that rank their elements among each other, at most 32
//   BALLOTS  whether a team is one of NVIDIA's warps, and uses its instructions

#define TEAMS (GROUP / TEAM)
#define MEMBER ((int)get_local_id(0) % TEAM)
#define OWN_TEAM ((int)get_local_id(0) / TEAM)

#define SUMS (TEAMS + (BALLOTS ? 0 : GROUP))

#if BALLOTS
#define SYNC_TEAM() asm volatile("bar.warp.sync -1;" ::: "memory")
#define OPAQUE_WORD(x) asm volatile("" : "+r"(x))  // or the compiler keeps its parts in registers too

// A bit for each member whose `flag` is as true or as false as this one's. The inversion is a product, because
// the units for logic are the busier ones.
INLINE uint alike_in(const uint flag, const uint all)
{
    uint alike;
    asm volatile(
        "{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, -1; @!set mad.lo.s32 %0, %0, %2, %2; }"
        : "=r"(alike) : "r"(flag), "r"(all));
    return alike;
}

// A bit for each member that has the same digit.
INLINE uint peers_of(const uint digit, local uint *masks)
{
    const uint all = 0 - (uint)get_num_groups(1);  // all bits, which the compiler must not know
    uint peers = 0xffffffff;
    UNROLL for (int bit = 0; bit < 8; bit += 2) {
        const uint low = alike_in(digit & 1 << bit, all), high = alike_in(digit & 2 << bit, all);
        asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(peers) : "r"(low), "r"(high));  // an AND of all three
    }
    SYNC_TEAM();
    return peers;
}
#else
#define SYNC_TEAM() barrier(CLK_LOCAL_MEM_FENCE)
#define OPAQUE_WORD(x)

INLINE uint peers_of(const uint digit, local uint *masks)
{
    atomic_xor(&masks[digit], 1u << MEMBER);
    SYNC_TEAM();
    return masks[digit];
}
#endif

// How many of the team's elements with this digit came before this one: in earlier calls, or from lower members.
// The team's `counts` and `masks` start as zeros.
INLINE uint rank_in_team(const uint digit, local uint *counts, local uint *masks)
{
    const uint peers = peers_of(digit, masks), own = 1u << MEMBER;
    const uint rank = counts[digit] + popcount(peers & (own - 1));
    SYNC_TEAM();
    if (!(peers & (0 - own - own))) {
        counts[digit] = rank + 1;
        if (!BALLOTS) atomic_xor(&masks[digit], peers);
    }
    return rank;
}

// The sum of x over the work-items before this one. A barrier must come between two calls.
INLINE uint sum_before(const uint x, local uint *sums)
{
    uint sum = x;
#if BALLOTS
    UNROLL for (int step = 1; step < TEAM; step *= 2) {
        uint lower;
        asm volatile("shfl.sync.up.b32 %0, %1, %2, 0, -1;" : "=r"(lower) : "r"(sum), "r"(step));
        if (MEMBER >= step) sum += lower;
    }
#else
    const int me = get_local_id(0);
    sums[TEAMS + me] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int other = me - MEMBER; other < me; other++) sum += sums[TEAMS + other];
#endif
    if (MEMBER == TEAM - 1) sums[OWN_TEAM] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int team = 0; team < TEAMS - 1; team++) sum += team < OWN_TEAM ? sums[team] : 0;
    return sum - x;
}
