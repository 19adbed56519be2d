// NumPy's `random`, `uniform` and `integers` with one range: each unit of the stream gives one result.
//
// Macros: those of random.h and tiles.h, and
//   OUT      the type of a result; unsigned for integers
//   KIND     FLOATS from a to b, which are 0 and 1 for float32; or INTEGERS from a to a + b
//   REJECTS  whether some units give none. `places` then has the number of results before each piece

#include "random/random.h"
#include "random/tiles.h"

#define FLOATS 1
#define INTEGERS 2

#if KIND == INTEGERS
#define RESULT(unit, point) (OUT)(A_AT(point) + upper_part(unit, B_AT(point), BITS))
#elif BITS == 32
#define RESULT(unit, point) ((float)((unit) >> 8) * 0x1p-24f)
#else
#define RESULT(unit, point) (A_AT(point) + (B_AT(point) - A_AT(point)) * ((double)(long)((unit) >> 11) * 0x1p-53))
#endif

KERNEL random_read(
    const Params p, TABLE(Jump) jumps, TABLE(Axis) space, STATE_ARGUMENTS, SCALAR(piece), A_ARGUMENT, B_ARGUMENT,
#if REJECTS
    SCALAR(threshold), OPERAND(places),
#endif
    OPERAND(result))
{
    SHARED Tile tile;
#if REJECTS
    SHARED Tile kept;
    SHARED long sums[GROUP];
#endif
    global OUT *result = FIRST(OUT, result);
    FOR_EACH_TASK(task, p) {
        Reader reader = OPEN_PIECE(task);
#if REJECTS
        long place = FIRST(long, places)[task];
        const bool is_whole = FIRST(long, places)[task + 1] - place == reader.end - reader.next;
#else
        long place = max(reader.next - skipped(reader.carried), 0L);
#endif
        while (reader.next < reader.end && place < p.count) {
            next_tile(&reader, &tile);
            SHARED const Tile *units = &tile;
            int from = reader.from, made = reader.to - from;
#if REJECTS
            if (!is_whole) {
                const int own = accepted_in_run(reader, &tile, ULONG(b), ULONG(threshold));
                const int2 before = convert_int2(prefix_and_total(own, sums));
                const int stop = before.s1 < made ? before.s0 + own : 0;
                // A rejected unit is overwritten, which spares a branch.
                for (int k = RUN_START(reader), at = before.s0; at < stop; k++) {
                    kept.unit[at] = tile.unit[k];
                    at += is_accepted(tile.unit[k], ULONG(b), ULONG(threshold));
                }
                if (before.s1 < made) units = &kept, from = 0, made = before.s1;
                MEET();
            }
#endif
            global OUT *to = result + place;
            const int room = min(p.count - place, (long)made);
            for (int k = MEMBER; k < room; k += GROUP) {
#if A_VARIES || B_VARIES
                const Point point = locate(space, place + k);
#endif
                to[k] = RESULT(unit_at(units, from + k), point);
            }
            place += made;
        }
    }
}
