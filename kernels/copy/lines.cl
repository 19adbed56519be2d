// Copy for a CPU, where the target has long stretches without holes. A row is a number of runs of bytes that
// follow each other in the target, and come from anywhere in the source. All rows share one table of sources.
// A task is a few rows, a step of the third index space apart. Strides count bytes.
//
// A row is gathered a burst at a time, without regard to the windows, and then its gaps are filled. Without
// FILL, no window changes along a row. The lookups that do are part of `sources`. The walk's coordinate
// counts the bytes of all rows, so the last may be short.
//
// Macros: those of copy.h and picks.h, and
//   PICKS  how many entries of `sources` and `lanes` make one Piece; 0 if `sources` has an entry for each run
//   PIECE  without picks: a type of up to 64 bytes, in which runs are moved
//   BURST  bytes that are held before they are written
//   HELD   bytes of private memory: for those, one more burst, and its overrun

#define OWN_PARAMS                                                                             \
    idx rows, row_bytes;            /* in a task; in a row */                                  \
    idx burst_bytes, burst_entries; /* whole lines if there are picks, or else whole runs */   \
    idx first_byte, end_byte;       /* the source's memory */                                  \
    idx lowest, highest;            /* a row that starts between these reads nothing else */   \
    Divisor siblings;               /* neighbouring tasks that read one block of the source */ \
    idx ahead;                      /* how far beyond that block's start prefetching starts */ \
    idx pace;                       /* and how far it gets while PACE_BYTES are written */     \
    idx bypass;                     /* whether the target is too large to be worth caching */

#include "copy/copy.h"
#include "copy/stream.h"
#include "copy/gaps.h"
#if PICKS
#include "copy/picks.h"
#else
typedef PIECE Piece;
#endif

#define PACE_BYTES 1024
#define SIZE ((int)sizeof(Piece))
typedef struct __attribute__((packed)) { Piece value; } Unaligned;

// Only the bytes from `first` to `end`.
OUTLINE void read_part(uchar *to, global const uchar *in, const idx first, const idx end)
{
#pragma clang loop vectorize(disable) unroll(disable)
    for (idx k = first; k < end; k++) to[k] = in[k];
}

// Bytes outside the source's memory are left out, if the read is `guarded`.
INLINE Piece read_piece(const Params p, global const uchar *in, const idx at, const bool guarded)
{
    if (!guarded || (at >= p.first_byte && at + SIZE <= p.end_byte))
        return ((global const Unaligned *)(in + at))->value;
    Piece piece = 0;
    read_part((uchar *)&piece, in + at, max(p.first_byte - at, (idx)0), min(p.end_byte - at, (idx)SIZE));
    return piece;
}

// Gathers at least `size` bytes of the row that starts at `row`.
INLINE void gather(const Params p, uchar *to, const int size, global const uchar *in, idx row,
                   ENTRIES(idx) sources, ENTRIES(uchar16) lanes, const bool guarded)
{
    if (!guarded) in += row, row = 0;
    const int together = guarded || PICKS > 4 ? 1 : PICKS ? LINE / SIZE : SIZE < 32 ? 4 : 1;
#pragma unroll 1
    for (const uchar *end = to + size; to < end;) {
        UNROLL for (int j = 0; j < together; j++, to += PICKS ? SIZE : p.run_bytes) {
#if PICKS
            Piece piece = 0;
            UNROLL for (int k = 0; k < PICKS; k++)
                piece = picked(piece, k, read_piece(p, in, row + *sources++, guarded), *lanes++);
            ((Unaligned *)to)->value = piece;
#else
            const idx source = row + *sources++;
            idx done = 0;
#pragma unroll 1
            do ((Unaligned *)(to + done))->value = read_piece(p, in, source + done, guarded);
            while (SIZE == LINE && (done += SIZE) < p.run_bytes);
#endif
        }
    }
}

INLINE idx row_source(ENTRIES(idx) lookup, const Point point)
{
    idx source = point.at[AT_IN];
    UNROLL for (int form = AT_LOOKUP; form < FORMS; form++) source += lookup[point.at[form]];
    return source;
}

KERNEL copy_lines(const Params p, TABLE(Axis) space, TABLE(idx) lookup, TABLE(idx) sources,
                  TABLE(uchar16) lanes, TABLE(Crossing) crossings, OPERAND(in), OPERAND(out))
{
    global const uchar *in = FIRST(uchar, in), *ahead = in;
    global const Axis *limits = next_space(space), *down = next_space(limits) + 1;
    uint16 held[HELD / LINE];
    Stream stream = {FIRST(uchar, out), 0, 0};
    global uchar *next = 0;
    int owed = 0;

    FOR_EACH_TASK(task, p) {
        Point point = locate(space, task);
        idx block = task;
        if (fast_divmod(&block, p.siblings) == 0 || !next) ahead = in + row_source(lookup, point) + p.ahead;
#pragma unroll 1
        for (idx r = 0; r < p.rows && point.at[AT_WALK] < p.walk_size; r++) {
            const idx row = row_source(lookup, point), size = min(p.row_bytes, p.walk_size - point.at[AT_WALK]);
            global uchar *out = FIRST(uchar, out) + point.at[AT_OUT];
            Gaps gaps[WINDOWS + 1];
            bool inside = true;
            UNROLL for (int w = 0; w < WINDOWS; w++) {
                gaps[w] = gaps_of(crossings[w], point.at[AT_WINDOW + w], limits->stride[AT_WINDOW + w]);
                inside &= gaps[w].size < gaps[w].period;
            }
            UNROLL for (int form = 0; form < FORMS; form++) point.at[form] += down->stride[form];
            if (!FILL && !inside) continue;

            if (out != next) drain(&stream, held, p.bypass), stream = stream_to(out);
            next = out + size;
            const bool ends = r + 1 == p.rows || point.at[AT_WALK] >= p.walk_size || down->stride[AT_OUT] != size;
            if (ends && (size_t)next % LINE) PREFETCH(next);
#pragma unroll 1
            for (idx done = 0, entry = 0; done < size; done += p.burst_bytes, entry += p.burst_entries) {
                uchar *to = (uchar *)held + stream.end;
                const int burst = min(p.burst_bytes, size - done);
#pragma unroll 1
                for (owed += burst * abs(p.pace); owed > 0; owed -= PACE_BYTES * LINE) {
                    PREFETCH(ahead);
                    ahead += p.pace < 0 ? -LINE : LINE;
                }
                if (row >= p.lowest && row <= p.highest)
                    gather(p, to, inside ? burst : 0, in, row, sources + entry, lanes + entry, false);
                else
                    gather(p, to, inside ? burst : 0, in, row, sources + entry, lanes + entry, true);
#pragma unroll 1
                for (int w = 0; FILL && w < WINDOWS; w++) fill_gaps(p, gaps + w, to, done, done + burst);
                stream.end += burst;
                if (stream.end >= BURST) flush(&stream, held, p.bypass);
            }
        }
    }
    drain(&stream, held, p.bypass);
    if (p.bypass) FINISH_BYPASSING();
}
