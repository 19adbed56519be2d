// Copy for a GPU, and the general copy everywhere. A work-item makes one visit: it reads STEPS
// words, so that all are in flight at once, and then writes them. Neighbouring work-items write
// neighbouring words.
//
// Macros: those of copy.h, and
//   IN, OUT      the word, of 1 to 16 bytes, or two element types for a cast
//   LOAD, STORE  the conversions
//   STEPS        words in a visit

#include "copy/copy.h"
#include "elements.h"

KERNEL copy_words(const Params p, TABLE(Axis) space, TABLE(idx) lookup, OPERAND(in), OPERAND(out))
{
    const idx task = get_global_id(0);
    if (task >= p.tasks) return;
    const Visit visit = visit_at(space, lookup, task);
    global const IN *in = FIRST(IN, in);
    global OUT *out = FIRST(OUT, out) + visit.out;

    IN words[STEPS];
    bool written[STEPS];
    UNROLL for (int k = 0; k < STEPS; k++) {
        const bool exists = k * p.walk_spacing < p.walk_size - visit.walk;
        const bool inside =
            exists && (!WINDOWS || (uidx)(visit.window + k * p.window_stride) < (uidx)visit.limit);
        words[k] = VALUE(IN, p.value);
        if (inside) words[k] = in[source_at(p, lookup, visit, k)];
        written[k] = FILL ? exists : inside;
    }
    UNROLL for (int k = 0; k < STEPS; k++)
        if (written[k]) out[k * p.out_stride] = STORE(LOAD(words[k], 1), 1);
}
