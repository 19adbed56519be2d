// Copy of small pieces into contiguous rows, for a GPU. A work-item owns PACK neighbouring pieces of
// a row, which make one aligned word of the target. It finds their sources once, and then walks down
// rows that are ALIGN apart, since those are all aligned alike. The table holds the index space of the
// rows, the limits, and the index space of one row. What changes along the walk is constant in a row.
//
// Macros: those of copy.h, but never windows and lookups together, and
//   IN     the piece
//   PACK   pieces in a word
//   ALIGN  a row's first word starts at a multiple of this many pieces, before the row if need be
//   STEPS  rows that are in flight at once

#define OWN_PARAMS                                                         \
    Divisor run_words, runs; /* a row is so many runs of so many words */  \
    Divisor near_rows;       /* whose runs are neighbouring work-items' */ \
    idx row_size; /* in pieces */                                          \
    idx lead;     /* ALIGN - 1, or 0 if every row starts at a whole word */

#include "copy/copy.h"
#include "elements.h"

#define FOR_EACH_PIECE UNROLL for (int j = 0; j < PACK; j++)
typedef VEC(IN, PACK) Word;

KERNEL copy_packs(const Params p, TABLE(Axis) space, TABLE(idx) lookup, OPERAND(in), OPERAND(out))
{
    idx task = get_global_id(0);
    if (task >= p.tasks) return;
    const idx in_run = fast_divmod(&task, p.run_words), near = fast_divmod(&task, p.near_rows);
    const idx word = fast_divmod(&task, p.runs) * p.run_words.value + in_run;
    const Point row = locate(space, task * p.near_rows.value + near);
    if (row.at[AT_WALK] >= p.walk_size) return;
    global const IN *in = FIRST(IN, in);
    global IN *out = FIRST(IN, out) + row.at[AT_OUT];
    const idx first = word * PACK - ((idx)((size_t)out / sizeof(IN)) & p.lead);
    if (first >= p.row_size || first + PACK <= 0) return;
    out += first;

    Visit visit;
    idx sources[PACK], limits[PACK];  // a limit of 0 marks a piece that has no source in any row
    bool written[PACK], whole = true;
    FOR_EACH_PIECE {
        Point point = locate(next_space(next_space(space)), clamp(first + j, (idx)0, p.row_size - 1));
        UNROLL for (int form = 0; form < FORMS; form++) point.at[form] += row.at[form];
        visit = visit_of(space, lookup, point);
        sources[j] = source_at(p, lookup, visit, 0);
        limits[j] = p.window_stride || (uidx)visit.window < (uidx)visit.limit ? visit.limit : 0;
        written[j] = (uidx)(first + j) < (uidx)p.row_size && (FILL || limits[j]);
        whole &= written[j];
    }
    if (!p.window_stride) visit.window = 0;
    const idx steps = min(p.walk_steps, (p.walk_size - row.at[AT_WALK] + ALIGN - 1) / ALIGN);

#define WINDOW(step) (uidx)(visit.window + (step) * p.window_stride)
    for (idx done = 0; done < steps; done += STEPS) {
        Word words[STEPS];
        UNROLL for (int k = 0; k < STEPS; k++) {
            const idx step = min(done + k, steps - 1);
            const idx moved = source_at(p, lookup, visit, step) - sources[PACK - 1];
            FOR_EACH_PIECE {
                const bool inside = !WINDOWS || WINDOW(step) < (uidx)limits[j];
                LANE(IN, words[k], j) = inside ? in[moved + sources[j]] : VALUE(IN, p.value);
            }
        }
        UNROLL for (int k = 0; k < STEPS; k++) {
            if (done + k >= steps) break;
            global IN *to = out + (done + k) * p.out_stride;
            if (whole && (FILL || !WINDOWS || WINDOW(done + k) < (uidx)limits[0]))
                *(global Word *)to = words[k];
            else
                FOR_EACH_PIECE
                    if (written[j] && (FILL || !WINDOWS || WINDOW(done + k) < (uidx)limits[j]))
                        to[j] = LANE(IN, words[k], j);
        }
    }
}
