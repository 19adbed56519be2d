// Goes through peaks from the highest, and lets each one that is left drop those of its label that are near.
// The peaks are listed in C order, so those near one are found by searching the rows of its box.
//
// Macros
//   STEP   SERIAL: one work-item goes on from where it stopped, for a bounded time.
//          Or a work-item owns a peak. RANK numbers it. CLAIM keeps it once all higher ones near it are dropped,
//          and CLEAR then drops the others.
//   COUNT  the type of the state: whether there is more to do, SERIAL's progress, and three fields for each peak
//   LABEL  the type of the peaks' labels, if they have any
//
// The table has the strides of the image and the reach along each axis. Then, for each distance along the
// other axes, it has the reach along the last.

#define OWN_PARAMS idx count, budget, reports;
#include "peaks/peaks.h"

#define SERIAL 0
#define RANK 1
#define CLAIM 2
#define CLEAR 3

#define KEPT (-1)  // in place of the peak that one waits for, which counts from 1
#define DONE (-2)

// The first peak after number `known`, which may be -1, that lies at `cell` or beyond.
INLINE idx first_from(global const long *cells, const idx count, idx known, const idx cell)
{
    idx step = 1;
    for (; known + step < count && cells[known + step] < cell; step *= 2) known += step;
    while (step /= 2) known += known + step < count && cells[known + step] < cell ? step : 0;
    return known + 1;
}

// The first peak from number k on that is near the point, or the count.
INLINE idx next_near(const Params p, ENTRIES(Axis) space, ENTRIES(idx) table, global const long *cells,
                     const Point point, idx k)
{
    ENTRIES(idx) reach = table + FORMS;
    while (k < p.count) {
        const Point other = locate(space, cells[k]);
        idx cell = 0, row = 0, beyond = -1;
        EACH_AXIS(axis) {
            if (beyond >= 0) continue;
            const idx most = axis == FORMS - 1 ? table[2 * FORMS + row] : reach[axis];
            const idx distance = other.at[axis] - point.at[axis];
            if (distance > most && axis == 0) return p.count;
            if (distance > most) beyond = cell + table[axis - 1];
            else if (distance < -most) beyond = cell + (point.at[axis] - most) * table[axis];
            else cell += other.at[axis] * table[axis], row = row * (most + 1) + abs(distance);
        }
        if (beyond < 0) break;
        k = first_from(cells, p.count, k, beyond);
    }
    return k;
}

#ifdef LABEL
#define ARE_RIVALS(a, b) (a != b && FIRST(LABEL, labels)[a] == FIRST(LABEL, labels)[b])
#else
#define ARE_RIVALS(a, b) (a != b)
#endif
#define NEXT(k) next_near(p, space, table, cells, point, k)
#define EACH_RIVAL(k, peak, start)                 \
    const Point point = locate(space, cells[peak]); \
    for (idx k = start; (k = NEXT(k)) < p.count; k++) if (ARE_RIVALS(k, peak))

KERNEL peaks_spacing(const Params p, TABLE(Axis) space, TABLE(idx) table, OPERAND(cells), OPERAND(order),
                     OPERAND(labels), OPERAND(state))
{
    global const long *cells = FIRST(long, cells), *order = FIRST(long, order);
    global COUNT *state = FIRST(COUNT, state), *dropped = state + 2, *awaited = dropped + p.count;
    global COUNT *ranks = awaited + p.count;
#if STEP == SERIAL
    idx rank = state[1];
    for (idx work = 0; rank < p.count && work < p.budget; rank++, work++) {
        const idx peak = order[rank];
        if (dropped[peak]) continue;
        EACH_RIVAL(k, peak, 0) dropped[k] = 1, work++;
    }
    state[0] = rank < p.count, state[1] = rank;
#else
    FOR_EACH_OWN_TASK(peak, p) {
#if STEP == RANK
        ranks[order[peak]] = peak;
#elif STEP == CLAIM
        idx higher = awaited[peak];
        if (higher >= 0 && !dropped[peak]) {
            if (!higher || dropped[higher - 1]) {
                const idx start = higher;
                higher = KEPT;
                EACH_RIVAL(k, peak, start) if (ranks[k] < ranks[peak] && !dropped[k]) {
                    higher = k + 1;
                    break;
                }
                awaited[peak] = higher;
            }
            if (higher != KEPT && p.reports) state[0] = 1;
        }
#else
        if (peak == 0 && !p.reports) state[0] = 0;
        if (awaited[peak] == KEPT) {
            awaited[peak] = DONE;
            EACH_RIVAL(k, peak, 0) dropped[k] = 1;
        }
#endif
    }
#endif
}
