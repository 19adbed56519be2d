// A reducer at vector width N, and the loop over one chunk. Included once for each width in use;
// W(name) appends the width.
//
// A reducer defines the types Part and Total (which has a `count` of elements), and
//   Part  begin(x, position)         an empty Part, given a look at the chunk's first element
//   Part  absorb(part, x, position)
//   Total seal(part, count)
//   Total nothing()
//   Total merge(a, b)
//   Total1 lane(total, lane, shift)  one lane, with `shift` added to its position
//   result(total)                    unless STEPS does without it
// and, if it accepts an initial value, ACCEPTS_INITIAL and Total only(value, count).
// If it is exact in every order, it may define JOINS and Part join(a, b), for Parts begun alike. If
// only its roundings depend on the order, it may define JOINS_ROUNDED and `join`.
// An extreme defines BEST_OF(total), and one that has a quicker way than `lane`, MERGES_LANES.
// If it defines HOPEFUL_PARTS, its Parts go wrong on rare elements, and IS_DOUBTFUL(total) says so. Such a
// chunk is read again into a careful_Part, by careful_begin, careful_absorb and careful_seal.

#include REDUCER
#include "reduce/finish.h"

// Defines the function `name`, which folds `count` slots, at least one, `stride` elements apart.
#define DEFINE_FOLD(name, address_space, read, assured)                                        \
    INLINE W(Total) W(name)(const Params p, address_space const IN *slot, const idx stride,    \
                            const idx count, idx position, const idx position_stride,          \
                            const idx spacing, global const IN *last)                          \
    {                                                                                          \
        address_space const IN *first = slot;                                                  \
        const VEC(IN, N) head = read;                                                          \
        W(Part) part = W(begin)(LOAD(head, N), position);                                      \
        _Pragma("unroll 4") for (idx k = 0; k < count; k++) {                                  \
            const VEC(IN, N) x = read;                                                         \
            part = W(absorb)(part, LOAD(x, N), position);                                      \
            slot += stride;                                                                    \
            position += position_stride;                                                       \
        }                                                                                      \
        return ASSURED(W(assured), W(seal)(part, count), first, stride, count, spacing);       \
    }

// Defines the function `name`, which gives the Total of those slots from that of a first reading.
#ifdef HOPEFUL_PARTS
INLINE bool W(is_doubtful)(const W(Total) total) { return IS_DOUBTFUL(total); }

#define DEFINE_ASSURED(name, address_space, read)                                              \
    INLINE W(Total) W(name)(const Params p, W(Total) total, address_space const IN *slot,      \
                            const idx stride, const idx count, const idx spacing)              \
    {                                                                                          \
        if (!IS_DOUBTFUL(total)) return total;                                                 \
        total = W(nothing)();                                                                  \
        _Pragma("unroll 1") for (idx done = 0; done < count; done += CAREFUL_LENGTH) {         \
            const idx length = min(count - done, (idx)CAREFUL_LENGTH);                         \
            const VEC(IN, N) head = read;                                                      \
            W(careful_Part) part = W(careful_begin)(LOAD(head, N), 0);                         \
            _Pragma("unroll 1") for (idx k = 0; k < length; k++, slot += stride) {             \
                const VEC(IN, N) x = read;                                                     \
                part = W(careful_absorb)(part, LOAD(x, N), 0);                                 \
            }                                                                                  \
            total = W(merge)(total, W(careful_seal)(part, length));                            \
        }                                                                                      \
        return total;                                                                          \
    }
#define ASSURED(name, total, slot, stride, count, spacing) name(p, total, slot, stride, count, spacing)
#else
#define DEFINE_ASSURED(name, address_space, read)
#define ASSURED(name, total, slot, stride, count, spacing) (total)
#endif

#if N == 1
DEFINE_ASSURED(assured, global, READ_RUN(1, slot))
DEFINE_ASSURED(assured_local, local, *slot)
DEFINE_FOLD(fold_local, local, *slot, assured_local)
#else
DEFINE_ASSURED(assured, global, READ_SLOT(slot, spacing))
#endif

#if N != LANES
DEFINE_FOLD(fold, global, READ_RUN(1, slot), assured)
#else
#if defined(BATCH) && !defined(PROLOGUE)
// A GPU's short column, BATCH slots at a time. An unrolled loop would read what it leaves over one by one.
INLINE W(Total) W(fold_fast)(const Params p, global const IN *slot, const idx stride, const idx count,
                             idx position, const idx position_stride, const idx spacing,
                             global const IN *last)
{
    global const IN *first = slot;
    W(Part) part;
#pragma unroll 1
    for (idx k = 0; k < count; k += BATCH) {
        InLanes x[BATCH];
        UNROLL for (int j = 0; j < BATCH; j++, slot += stride)
            if (j == 0 || k + j < count) x[j] = READ_SLOT(slot, spacing);
        if (k == 0) part = W(begin)(LOAD(x[0], N), position);
        UNROLL for (int j = 0; j < BATCH; j++, position += position_stride)
            if (j == 0 || k + j < count) part = W(absorb)(part, LOAD(x[j], N), position);
    }
    return ASSURED(W(assured), W(seal)(part, count), first, stride, count, spacing);
}
#elif GROUP > 1
DEFINE_FOLD(fold_fast, global, READ_SLOT(slot, spacing), assured)
#else
#include "reduce/turns.h"
#endif
DEFINE_FOLD(fold_at_end, global, fetch_up_to(slot, last), assured)

// `spacing` is the distance between lanes.
INLINE W(Total) W(fold)(const Params p, global const IN *slot, const idx stride,
                        const idx count, const idx position, const idx position_stride,
                        const idx spacing, global const IN *last)
{
    if (ACCESS == SHIFTED && slot + (count - 1) * stride + FETCH_REACH > last)
        return W(fold_at_end)(p, slot, stride, count, position, position_stride, spacing, last);
    return W(fold_fast)(p, slot, stride, count, position, position_stride, spacing, last);
}
#endif
#undef DEFINE_FOLD
#undef DEFINE_ASSURED
