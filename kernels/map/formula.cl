// One formula over broadcast operands. A step is LANES neighbouring elements of a row. The result may
// be the very view that an input is, since each element is read before it is written, and only once.
//
// Macros: those of map.h, and
//   ARRAYS(X)     X(k, type, access) for each input in memory; lanes.h lists the accesses
//   CYCLES(X)     the same for those whose access is CYCLE
//   SCALARS(X)    and for each input that is a scalar in the kernel's arguments
//   TABLES(X)     and for each that is looked up
//   PTX           whether inline PTX compiles
//   ARGUMENTS     the declarations of all kinds, in order
//   PIECES        whether the result is cut into boxes, each with strides of its own, as for a pad
//   OUT, WRITING  the result's type and access
//   REALIGNED        whether each row's steps are moved back so that the result's vectors are aligned
//   BEFORE, AFTER elements that the row must have around a step, since a read touches more than its lanes
//   SPILLS        whether such steps are read all the same, where each input's offset is within `bounds`
//   RAGGED        whether many steps are left that must be read lane by lane
//   WEAVE<k>      the pattern of an input whose access is WOVEN
//   COMPUTE(n)    declarations that take input k from x<k>
//   RESULT(n)     the element to store
//   LIBRARIES     the headers of math/ that they use

#pragma OPENCL FP_CONTRACT OFF

#define AT_OUT 0
#define AT_POSITION 1
#define AT_INPUT 2

#include "map/map.h"
#include "map/lanes.h"
#if LANES == 16 && !WALKS
#include "map/words.h"
#endif
#include "math/template.h"
#include LIBRARIES

#define ARRAY(name) global uchar *name##_base, const long name##_offset  // not `restrict`

#define SPREAD(k, type, access) const VEC(type, LANES) x##k = \
    (VEC(type, LANES))(PIECES && (piece.outside >> k & 1) ? (type)0 : VALUE(type, in##k##_bits));
#define POINT_TO(k, type, access) global const type *x##k = FIRST(type, in##k);

// Between a GPU's load and its use, small elements stay in their words. Each would take a register.
#if !WALKS && LANES >= 8
#define HELD(type) CAT(uint, CAT(WORDS_OF_, type))
#define AS_HELD(type, x) CAT(as_, HELD(type))(x)
#define AS_LANES(type, x) AS(type, LANES, x)
#if LANES == 16
#define WORDS_OF_uchar 4
#else
#define WORDS_OF_uchar 2
#endif
#define WORDS_OF_char WORDS_OF_uchar
#define WORDS_OF_ushort 4
#define WORDS_OF_short 4
#else
#define HELD(type) VEC(type, LANES)
#define AS_HELD(type, x) x
#define AS_LANES(type, x) x
#endif
#define HOLD(k, type, reading)                 \
    {                                          \
        VEC(type, LANES) read;                 \
        reading                                \
        loaded##k[step] = AS_HELD(type, read); \
    }
#define DECLARE(k, type, access) HELD(type) loaded##k[STEPS];
#define READ(k, type, access) HOLD(k, type, READ_##access(read, k, type))
#define TAKE(k, type, access) const VEC(type, LANES) x##k = AS_LANES(type, loaded##k[step]);
// On a GPU the loads of such ends must be in flight together.
#if RAGGED
#define REST_LANES UNROLL
#else
#define REST_LANES ROLLED
#endif
#define READ_REST(k, type, access) HOLD(k, type, READ_LANES(read, k, type, REST_LANES, count))

#if WRITING == ALIGNED
#define WRITE(result) *(global VEC(OUT, LANES) *)(out + IN_RUN(AT_OUT)) = result;
#elif WRITING == RUN
#define WRITE(result) VSTORE(LANES)(result, 0, out + IN_RUN(AT_OUT));
#else
#define WRITE(result) WRITE_LANES(result, UNROLL, LANES)
#endif

#define position counting_from(FORM(AT_POSITION, place))
#define IS_WHOLE(at) (piece.in_vectors && (at) >= BEFORE && (at) + LANES + AFTER <= piece.length)
#define IN_BOUNDS(k, type, access) \
    & (FORM(AT_INPUT + k, place) >= bounds[2 * k]) & (FORM(AT_INPUT + k, place) <= bounds[2 * k + 1])

INLINE VEC(long, LANES) counting_from(const idx first)
{
    long lanes[LANES];
    UNROLL for (int lane = 0; lane < LANES; lane++) lanes[lane] = first + lane;
    return VLOAD(LANES)(0, lanes);
}

typedef struct {
    idx first_task, end_task;
    idx first_record;            // of its two index spaces
    idx length, spacing, reach;  // in place of the Params'
    idx in_vectors;              // whether the accesses hold for it; if not, each lane is read by itself
    idx outside;                 // a bit for each scalar input that is 0 in it
} Piece;

KERNEL map_formula(const Params p, TABLE(Axis) spaces,
#if PIECES
                   TABLE(Piece) pieces,
#endif
#if SPILLS
                   TABLE(idx) bounds,
#endif
                   ARGUMENTS ARRAY(out))
{
    global OUT *out = FIRST(OUT, out);
    TABLES(POINT_TO)
    Point point = {{0}};
    idx neighbours = 0;  // tasks that follow along the fastest axis of their space
    FOR_EACH_OWN_TASK(task, p) {
#if PIECES
        int number = 0;
        while (task >= pieces[number].end_task) number++;
        const Piece piece = pieces[number];
#else
        const Piece piece = {0, 0, 0, p.length, p.spacing, p.reach, 1, 0};
#endif
        ENTRIES(Axis) table = spaces + piece.first_record;
        ENTRIES(Axis) tasks = table + 3 + THREE_AXES;
        const Axis inner = table[1], outer = table[2], middle = table[2 + THREE_AXES];
        const idx spacing = WALKS ? LANES : FLAT ? GROUP * LANES : piece.spacing;
        SCALARS(SPREAD)
        if (FLAT) {
            point.at[AT_ROW] = ((idx)get_group_id(0) * (GROUP * STEPS) + (idx)get_local_id(0)) * LANES;
        } else if (WALKS && neighbours) {
            UNROLL for (int form = 0; form < FORMS; form++) point.at[form] += tasks[1].stride[form];
            neighbours--;
        } else {
            idx own = task - piece.first_task;
            point = locate(tasks, own);
            if (WALKS && tasks->size.value) neighbours = tasks[1].size.value - 1 - fast_divmod(&own, tasks[1].size);
        }
        const idx misalignment = REALIGNED ? (uint)(size_t)(out + point.at[AT_OUT]) / sizeof(OUT) % LANES : 0;
        const idx start = point.at[AT_ROW] - misalignment, end = min(start + piece.reach, piece.length);
        CYCLES(KEEP_CYCLE)

        // The ends of a row take the same formula at the same width, so equal elements give equal bits.
#if WALKS
        // A ragged end is moved back to make a whole step. It is read first and written last, since it
        // overlaps the step before. Only where there is no such step are lanes taken one by one.
        const bool has_steps = piece.in_vectors && end - start >= LANES;
        VEC(OUT, LANES) last = 0;
#if LANES > 1
        ROLLED for (idx at = has_steps ? end - (end - start) % LANES : start; at < end; at += LANES) {
            const idx count = min(end - at, (idx)LANES);
            const Place place = place_of(inner, has_steps ? end - LANES : at);
            const int step = 0;
            ARRAYS(DECLARE)
            if (has_steps) {
                ARRAYS(READ)
            } else {
                ARRAYS(READ_REST)
            }
            ARRAYS(TAKE)
            COMPUTE(LANES)
            last = RESULT(LANES);
            if (!has_steps) WRITE_LANES(last, ROLLED, count)
        }
#endif
        if (!has_steps) continue;
        for (Along at = start; at + LANES <= end; at += LANES) {
            const Place place = place_of(inner, at);
            const int step = 0;
            ARRAYS(DECLARE)
            ARRAYS(READ)
            ARRAYS(TAKE)
            COMPUTE(LANES)
            const VEC(OUT, LANES) result = RESULT(LANES);
            WRITE(result)
        }
        if ((end - start) % LANES) {
            const Place place = place_of(inner, end - LANES);
            WRITE(last)
        }
#else
        const bool all_whole = IS_WHOLE(start) && IS_WHOLE(start + (STEPS - 1) * spacing);
        uint in_vector = 0;  // a bit for each step
        ARRAYS(DECLARE)
        UNROLL for (int step = 0; step < STEPS; step++) {
            const idx at = start + step * spacing;
            const Place place = place_of(inner, at);
            bool is_read = FLAT && LANES > 1 ? all_whole : IS_WHOLE(at);  // a single row has few other tasks
#if SPILLS
            is_read = is_read | ((piece.in_vectors && at < end) ARRAYS(IN_BOUNDS));
#endif
            if (!is_read) continue;
            in_vector |= 1 << step;
            ARRAYS(READ)
        }
        UNROLL for (int step = 0; step < STEPS; step++) {
            if (!(in_vector >> step & 1)) continue;
            const idx at = start + step * spacing;
            const Place place = place_of(inner, at);
            ARRAYS(TAKE)
            COMPUTE(LANES)
            const VEC(OUT, LANES) result = RESULT(LANES);
            if (!SPILLS || (at >= 0 && at + LANES <= piece.length)) {
                WRITE(result)
            } else {
                global OUT *to = out + IN_RUN(AT_OUT);
                UNROLL for (int lane = 0; lane < LANES; lane++)
                    if ((uidx)(at + lane) < (uidx)piece.length) to[lane] = LANE(OUT, result, lane);
            }
        }
#if LANES > 1
        ROLLED for (idx at = all_whole ? end : start; at < end; at += spacing, in_vector >>= 1) {
            if (in_vector & 1) continue;
            const idx first = max(at, (idx)0), count = min(at + LANES, piece.length) - first;
            const Place place = place_of(inner, first);
            const int step = 0;
            ARRAYS(READ_REST)
            ARRAYS(TAKE)
            COMPUTE(LANES)
            const VEC(OUT, LANES) result = RESULT(LANES);
            WRITE_LANES(result, REST_LANES, count)
        }
#endif
#endif
    }
}
