// How the work-items of a group share outputs.

typedef struct {
    idx output, member, split;
    bool active;
} Seat;

INLINE Seat seat_of(const Params p, idx task)
{
    idx major = get_local_id(0);
    const idx minor = GROUP == 1 ? 0 : fast_divmod(&major, p.minor);
    const idx column = p.team_is_minor ? major : minor;
    Seat seat;
    seat.member = p.team_is_minor ? minor : major;
    seat.output = fast_divmod(&task, p.tiles) * p.width + column;
    seat.split = task;
    seat.active = column < p.width && seat.member < p.team && seat.output < p.outputs;
    return seat;
}

#define FOR_EACH_UNIT(unit, p, split, member)                                          \
    for (idx unit = (split) * (p).units_per_split + (member),                          \
             units_end = min(((split) + 1) * (p).units_per_split, (p).units);          \
         unit < units_end; unit += (p).team)

// Gives member 0 the Total of its whole team. Every work-item of the group must call it.
INLINE Total1 merge_team(const Params p, local Total1 *shared, const Seat seat, Total1 total)
{
#if GROUP > 1
    const idx item = get_local_id(0), distance = p.team_is_minor ? 1 : p.width;
    for (idx staying = p.team / 2; staying > 0; staying /= 2) {
        // Each member writes once, so one barrier a round is enough.
        if (seat.member >= staying && seat.member < 2 * staying) shared[item] = total;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (seat.active && seat.member < staying)
            total = merge1(total, shared[item + staying * distance]);
    }
#endif
    return total;
}
