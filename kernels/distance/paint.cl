// The cheapest offer at each position. A work-item owns the positions of a band of one line, and its group
// writes them through local memory.
//
// Macros
//   OUT   the type of the costs that are written, if any are
//   ROOT  if their roots are written instead, the type in which those are taken
//   KEYS  whether keys are written; with CHAINED they add to those of the last pass
// The tables are the axes and their spacings.

#define OWN_PARAMS Divisor row_lines; idx padding; /* after each row of the next pass */ \
    idx width_bits; /* of a band's length, rounded up */ idx axis, key_step; Bits unit;

#include "distance/distance.h"
#include "distance/axes.h"
#include "distance/tree.h"
#include "elements.h"

#define ROW (BAND + 1)  // odd, to use every bank

typedef struct {
    Offer now, next;
    idx band;    // of `next`
    uint2 rest;  // of its link
} Walk;

// At the end of the line, `next` stays as it is, and so equal to `now`.
INLINE void look_ahead(const Params p, const Line line, global const uint2 *links, Walk *walk)
{
    if (!walk->rest.x && walk->rest.y) {
        walk->band = walk->rest.y;
        walk->rest = links[walk->band * p.lines.value];
    }
    if (walk->rest.x) walk->next = offer_of(p, line, walk->band * BAND + lowest(walk->rest.x));
    walk->rest.x &= walk->rest.x - 1;
}

INLINE Walk walk_from(const Params p, const Line line, global const uint2 *links, const Offer offer)
{
    const idx band = (uidx)offer.at / BAND;
    const uint2 link = links[band * p.lines.value];
    Walk walk = {offer, offer, band, (uint2)(link.x & ~up_to(offer.at & (BAND - 1)), p.bands > 1 ? link.y : 0)};
    look_ahead(p, line, links, &walk);
    return walk;
}

// To a line without sites. In the last pass that means an image without any.
INLINE Offer last_resort(const Params p, ENTRIES(Axis) axes, ENTRIES(COST) spacings, idx flat)
{
    Offer offer = {phantom(p.axis), 0};
    for (idx k = 0; k < p.axis; k++) {
        const idx coordinate = take_coordinate(&flat, axes[1 + k]) + axes[1 + k].stride[ORIGIN];
        offer.cost = further(offer.cost, phantom(k) - coordinate, spacings[k]);
    }
    return offer;
}

#ifdef ROOT
#define WRITTEN DISTANCE
#else
#define WRITTEN
#endif
#ifdef OUT
#define WITH_COSTS(statement) statement
#else
#define WITH_COSTS(statement)
#endif
#if KEYS
#define WITH_KEYS(statement) statement
#else
#define WITH_KEYS(statement)
#endif
#define KEEP(k, cost, key) { WITH_COSTS(kept_costs[own * ROW + k] = cost;) WITH_KEYS(kept_keys[own * ROW + k] = key;) }
#define WRITE(to, from)                                               \
    {                                                                 \
        WITH_COSTS(FIRST(OUT, out)[to] = WRITTEN(kept_costs[from]);)  \
        WITH_KEYS(FIRST(idx, out_keys)[to] = kept_keys[from];)        \
    }

KERNEL distance_paint(const Params p, TABLE(Axis) axes, TABLE(COST) spacings, LINE_OPERANDS, OPERAND(links),
                      OPERAND(keys), OPERAND(out), OPERAND(out_keys))
{
    WITH_COSTS(local COST kept_costs[GROUP * ROW];)
    WITH_KEYS(local idx kept_keys[GROUP * ROW];)
    const int own = get_local_id(0);
    idx target = 0;
    int count = 0;
    FOR_EACH_OWN_TASK(task, p) {
        idx band = task;
        const idx number = fast_divmod(&band, p.lines), start = band * BAND;
        idx row = number;
        fast_divmod(&row, p.row_lines);
        target = number * p.length + row * p.padding + start;
        count = min(p.length - start, (idx)BAND);
#if GROUP == 1  // the next task writes the next line
        WITH_COSTS(UNROLL for (int k = 0; k < BAND; k += 64 / sizeof(OUT)) PREFETCH(FIRST(OUT, out) + target + 2 * p.length + k);)
        WITH_KEYS(UNROLL for (int k = 0; k < BAND; k += 64 / sizeof(idx)) PREFETCH(FIRST(idx, out_keys) + target + 2 * p.length + k);)
#endif
        UNROLL for (int k = 0; k < BAND; k++) KEEP(k, 0, 0)

        const Line line = LINE(number);
        global const uint2 *links = FIRST(uint2, links) + number;
        const uint zeros = FIRST(uint2, bands)[task].y;
        const idx first = zeros & 1 ? start : cheapest_in(p, line, cheapest_band(p, line, 0, p.half_tree, start), start);
        if (first < 0) {
#ifdef ROOT
            const Offer offer = last_resort(p, axes, spacings, target);
            for (int k = 0; k < count; k++) KEEP(k, cost_at(p, offer, start + k), NO_KEY)
#else
            for (int k = 0; k < count; k++) KEEP(k, NONE, NO_KEY)
#endif
        } else {
            Walk walk;
            if (!(zeros & 1)) walk = walk_from(p, line, links, offer_of(p, line, first));
            for (uint waiting = ~zeros & up_to(count - 1); waiting; waiting &= waiting - 1) {
                const int k = lowest(waiting);
                const idx at = start + k;
                if (zeros << 1 >> k & 1) walk = walk_from(p, line, links, (Offer){at - 1, 0});
                COST cost = cost_at(p, walk.now, at), rival;
                while ((rival = cost_at(p, walk.next, at)) < cost) {
                    cost = rival, walk.now = walk.next;
                    look_ahead(p, line, links, &walk);
                }
                KEEP(k, cost, (walk.now.at - at) * p.key_step + (CHAINED ? FIRST(idx, keys)[walk.now.at * p.pitch + number] : 0))
            }
        }
#if GROUP == 1
        int k = 0;
#ifdef ROOT
        for (; k + 4 <= count; k += 4) {
            const VEC(ROOT, 4) squares = TO(ROOT, 4, VLOAD(4)(0, kept_costs + k));
            VSTORE(4)(TO(OUT, 4, zeros == ~0u ? squares : SCALED(sqrt(squares))), 0, FIRST(OUT, out) + target + k);
        }
#endif
        for (; k < count; k++) WRITE(target + k, k)
#endif
    }

#if GROUP > 1
    local idx targets[GROUP];
    local uchar counts[GROUP];
    targets[own] = target, counts[own] = count;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 4
    for (int slot = own; slot < GROUP << p.width_bits; slot += GROUP) {
        const int owner = slot >> p.width_bits, k = slot & ((1 << p.width_bits) - 1);
        if (k < counts[owner]) WRITE(targets[owner] + k, owner * ROW + k)
    }
#endif
}
