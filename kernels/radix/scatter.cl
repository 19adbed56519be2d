// A work-group moves one tile. Each team ranks a stretch of it. The tile is then put in order in local memory, so
// that neighbouring work-items write neighbouring entries. Neighbouring tiles are moved at about the same time,
// and so complete each other's cache lines.
//
// Macros
//   those of teams.h and reports.h
//   ITEMS  entries of a tile for each work-item

#define TILE (GROUP * ITEMS)

#include "radix/radix.h"
#include "radix/teams.h"
#include "radix/reports.h"

#define DIGIT(entry) digit_of(KEY(entry), p.pass)

// The line that a pass reads: what the pass before has left, or if there was none, the input.
typedef struct {
    global const Entry *entries;
    global const Element *elements;
    bool is_input;
} Source;

// The last tile is filled with the highest digit, which stays behind.
INLINE Entry entry_at(const Params p, const Source from, const idx at)
{
    if (at >= p.length) return entry_of(last_element(FLIP), at, FLIP);
    if (from.is_input) return entry_of(from.elements[at * p.in_stride], at, FLIP);
    return from.entries[at];
}

// A work-item's entries are TEAM apart.
INLINE void read_items(const Params p, const Source from, const idx tile, private Entry *items)
{
    const idx first = tile * TILE + OWN_TEAM * TEAM * ITEMS + MEMBER;
    if ((tile + 1) * TILE > p.length) {
        UNROLL for (int k = 0; k < ITEMS; k++) items[k] = entry_at(p, from, first + k * TEAM);
    } else if (from.is_input) {
        UNROLL for (int k = 0; k < ITEMS; k++)
            items[k] = entry_of(from.elements[(first + k * TEAM) * p.in_stride], first + k * TEAM, FLIP);
    } else {
        UNROLL for (int k = 0; k < ITEMS; k++) items[k] = (from.entries + first)[k * TEAM];
    }
}

// Of a whole tile, for want of its report.
INLINE void count_again(const Params p, const Source from, const idx tile, local uint *tally)
{
    FOR_OWN_DIGITS(d) tally[OWN_DIGIT(d)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 1
    for (int at = get_local_id(0); at < TILE; at += GROUP) {
        const Entry entry = entry_at(p, from, tile * TILE + at);
        atomic_inc(&tally[DIGIT(entry)]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

KERNEL radix_scatter(
    const Params p, TABLE(Axis) lines, OPERAND(in), OPERAND(spare), OPERAND(starts), OPERAND(routes),
    OPERAND(reports), OPERAND(out))
{
    local union {
        struct { uint counts[TEAMS * DIGITS], masks[BALLOTS ? 1 : TEAMS * DIGITS]; } teams;
        Entry entries[TILE];
    } shared;
    local uint shifts[DIGITS];  // from a place in the ordered tile to that in the line
    local uint sums[SUMS];
    local int missing;          // the last tile whose report is still needed
    const int me = get_local_id(0);
    idx bundle = get_group_id(0);
    const idx member = fast_divmod(&bundle, p.bundle), tile = fast_divmod(&bundle, p.tiles);
    const idx line = bundle * p.bundle.value + member;
    const uint route = line < p.lines.value ? FIRST(uint, routes)[line] : 0;
    if (route >> p.pass & 1) {
        const int done = popcount(route & ((1u << p.pass) - 1));
        const idx own = (done & 1 ? 0 : p.lines.value) + line, other = (done & 1 ? p.lines.value : 0) + line;
        const Point origin = locate(lines, line);
        const Source from = {FIRST(Entry, spare) + own * p.length, FIRST(Element, in) + origin.at[IN], !done};
        global uint *const reports = FIRST(uint, reports) + (long)other * p.tiles.value * DIGITS;
        global uint *const next_reports = FIRST(uint, reports) + (long)own * p.tiles.value * DIGITS;
        Entry items[ITEMS];
        read_items(p, from, tile, items);

        local uint *const team_counts = shared.teams.counts + OWN_TEAM * DIGITS;
        local uint *const team_masks = shared.teams.masks + (BALLOTS ? 0 : OWN_TEAM * DIGITS);
        for (int k = 0; k < DIGITS / TEAM; k++) {
            team_counts[k * TEAM + MEMBER] = 0;
            if (!BALLOTS) team_masks[k * TEAM + MEMBER] = 0;
        }
        if (me == 0) missing = SETTLED;
        SYNC_TEAM();
        uint places[ITEMS];  // at first a rank above the digit, which spares a register
        UNROLL for (int k = 0; k < ITEMS; k++) {
            const uint digit = DIGIT(items[k]);
            places[k] = rank_in_team(digit, team_counts, team_masks) * DIGITS + digit;
            OPAQUE_WORD(places[k]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        uint counts[OWN_DIGITS], firsts[OWN_DIGITS], starts[OWN_DIGITS], place = 0;
        FOR_OWN_DIGITS(d) {
            counts[d] = 0;
            UNROLL for (int team = 0; team < TEAMS; team++)
                counts[d] += shared.teams.counts[team * DIGITS + OWN_DIGIT(d)];
            REPORT(reports + (long)tile * DIGITS + OWN_DIGIT(d), counts[d] + COUNTED);
            next_reports[(long)tile * DIGITS + OWN_DIGIT(d)] = 0;
            starts[d] = FIRST(uint, starts)[starts_at(p, line, p.pass) + OWN_DIGIT(d)];
            place += counts[d];
        }
        place = sum_before(place, sums);
        FOR_OWN_DIGITS(d) {
            firsts[d] = place;
            UNROLL for (int team = 0; team < TEAMS; team++) {
                const uint these = shared.teams.counts[team * DIGITS + OWN_DIGIT(d)];
                shared.teams.counts[team * DIGITS + OWN_DIGIT(d)] = place;
                place += these;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL for (int k = 0; k < ITEMS; k++) places[k] = team_counts[places[k] % DIGITS] + places[k] / DIGITS;
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL for (int k = 0; k < ITEMS; k++) shared.entries[places[k]] = items[k];

        Lookback looks[OWN_DIGITS];
        FOR_OWN_DIGITS(d) looks[d].sum = 0, looks[d].tile = tile - 1;
        for (int wanted = 0; wanted >= 0;) {
            FOR_OWN_DIGITS(d) {
                looks[d] = looked_back(p, reports + OWN_DIGIT(d), starts[d], looks[d]);
                if (looks[d].tile == SETTLED)
                    REPORT(reports + (long)tile * DIGITS + OWN_DIGIT(d), looks[d].sum + counts[d] + PLACED);
                else
                    atomic_max(&missing, looks[d].tile);
                shifts[OWN_DIGIT(d)] = looks[d].sum - firsts[d];
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            wanted = missing;
            if (wanted >= 0) {
                count_again(p, from, wanted, shifts);
                FOR_OWN_DIGITS(d)
                    if (looks[d].tile == wanted) looks[d].sum += shifts[OWN_DIGIT(d)], looks[d].tile--;
                if (me == 0) missing = SETTLED;
                barrier(CLK_LOCAL_MEM_FENCE);
            }
        }

        const int count = min(p.length - tile * TILE, (idx)TILE);
        const bool is_last = route >> p.pass == 1;
        global Entry *const to = FIRST(Entry, spare) + other * p.length;
        global Result *const out = FIRST(Result, out) + origin.at[OUT];
#define TARGET(entry, at) (idx)(shifts[DIGIT(entry)] + (uint)(at))
        if (count == TILE && !is_last) {  // without a branch between them, the steps overlap
            UNROLL for (int at = 0; at < TILE; at += GROUP) {
                const Entry entry = shared.entries[at + me];
                to[TARGET(entry, at + me)] = entry;
            }
        } else if (count == TILE && p.kept == p.length) {
            UNROLL for (int at = 0; at < TILE; at += GROUP) {
                const Entry entry = shared.entries[at + me];
                out[TARGET(entry, at + me) * p.out_stride] = RESULT(entry);
            }
        } else {
            // All work-items take every turn, because PoCL runs this loop for those that should skip it.
            for (int at = me; at < TILE; at += GROUP) {
                if (at >= count) continue;
                const Entry entry = shared.entries[at];
                const idx target = TARGET(entry, at);
                if (!is_last)
                    to[target] = entry;
                else if (target < p.kept)
                    out[target * p.out_stride] = RESULT(entry);
            }
        }
    }
}
