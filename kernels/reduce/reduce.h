// What the reduction kernels share.
//
// `kept` is the index space of the outputs. The space after it lists the segments of one output:
// every reduced axis but the fastest. A segment is a line of slots, each one element or one vector,
// and is read in chunks of a few dozen slots. A chunk is gathered in a cheap Part and then merged
// into an accurate Total; see fold.h.
//
// The chunks of an output are numbered as units. They may be shared between the members of a team
// in one work-group, and between splits in different ones. Splits write partial Totals, which
// merge.cl combines in a fixed order.
//
// Macros
//   IN, OUT        element types in memory
//   WORK, TOTAL    element types of a Part and of a Total
//   LOAD, STORE    the conversions, which may read the Params, p
//   LIBRARIES      the headers of math/ that the conversions and the reducer use
//   REDUCER        the header that defines the operation
//   FINISH         for averages and roots: the expression that makes one of a Total; DIVISOR is its real type
//   STEPS          for quantised data: a Total as a float, in steps of the result's scale
//   TOTAL_BYTES    the room that the host leaves for one partial Total
//   SKIPS_NAN      if defined, the reducer leaves NaNs out
//   LANES, ACCESS  see access.h
//   FUSED          fusion/fused.h. With a PROLOGUE the input is a formula, and ACCESS is never SHIFTED.
//                  Only a launch that writes results has an EPILOGUE

#define AT_IN 0
#define AT_OUT 1       // among the outputs
#define AT_POSITION 1  // among the segments: the index that argmax reports
#define AT_MASK 2
#define AT_CENTER 3

#include "common.h"
#include "elements.h"
#include "access.h"
#ifdef FUSED
#include FUSED
#else
#include "math/template.h"
#include LIBRARIES
#endif
#define PUT_WIDTH LANES
#include "fusion/results.h"

typedef struct {
    idx tasks, tasks_per_group;
    Divisor tiles;       // tasks in one split
    idx outputs;         // or vectors of outputs, where lanes lie across them
    idx team, width;     // a work-group is `width` outputs by `team` members, a power of two
    idx team_is_minor;   // whether neighbouring work-items are members of one team
    Divisor minor;       // team or width, whichever that makes the faster

    idx slots, rest;     // whole slots in a segment, and elements left over after them
    idx in_stride, position_stride, mask_stride, center_stride;  // between its elements
    idx chunk;           // most slots in a chunk
    idx spread_log;      // 2^spread_log chunks interleave to cover one block of a segment
    Divisor blocks;      // blocks in a segment
    idx units, units_per_split;
    idx last;            // offset of the last element of the input

    idx columns;         // length of the kept axis that the kernel handles itself
    idx column_in_stride, column_out_stride;
    Divisor pieces;      // vectors, strips or tiles along that axis
    idx piece_size;      // vectors in a strip; rows in a tile
    idx streamed;        // whether a strip is read row by row
    Divisor period;      // narrow columns: column j is position j / period of output j % period
    idx period_stride;   // what that adds to the position

    idx partial;         // whether to write Totals instead of results
    idx split_stride;    // between the Totals of neighbouring splits
    idx has_initial;
    Bits value;          // `initial`, or for an average what to take off the count

    idx zero_point, out_zero_point;  // of quantised data
    Bits factor;         // what its scales multiply a result by; for a product, times 2^value

    idx ahead;           // CPU: how far beyond a vector to prefetch
    OWN_PARAMS
    FUSED_PARAMS
} Params;
DEFINE_GIVEN

// Every read of the input. With a prologue the input is a formula, and its addresses are only indices.
#ifdef PROLOGUE
#define READ_SPACED(n, address, spacing) CAT(prologue, n)(p.fused, INPUT_INDEX(p.fused, address), spacing, n)
#define READ_RUN(n, address) READ_SPACED(n, address, 1)
#define READ_SLOT(address, spacing) READ_SPACED(LANES, address, ACCESS == SPACED ? spacing : 1)
#else
#define READ_RUN(n, address) VLOAD(n)(0, address)
#define READ_SLOT fetch
// Unlike PREFETCH, into the first level: a reduction has no stores to compete for its slots, and data that
// is in the last level already arrives a quarter sooner.
#if CLANG_CPU || INTEL_CPU
#define READ_AHEAD(address) __builtin_prefetch(address, 0, 3)
#else
#define READ_AHEAD(address) (void)0
#endif
#endif

#ifdef EPILOGUE
#undef PUT
#define PUT(n, address, v) PUT_LANES(address, 1, n, &(v))
#endif

#if FORMS <= AT_MASK
#define CAN_REFOLD  // every chunk goes through `assured`; see fold.h
#endif
#define W(name) CAT(name, N)
#define N 1
#include "reduce/fold.h"
#undef N

// `assured` for a Part that took several lines of elements.
INLINE Total1 assured_lines(const Params p, const Total1 hoped, global const IN *first, const idx lines,
                            const idx line_stride, const idx width)
{
#ifdef HOPEFUL_PARTS
    if (is_doubtful1(hoped)) {
        Total1 total = nothing1();
#pragma unroll 1
        for (idx k = 0; k < lines; k++)
            total = merge1(total, assured1(p, hoped, first + k * line_stride, p.in_stride, width, 0));
        return total;
    }
#endif
    return hoped;
}

typedef char total_fits_its_room[sizeof(Total1) <= TOTAL_BYTES ? 1 : -1];
typedef union { Total1 total; uchar room[TOTAL_BYTES]; } Partial;

typedef struct {
    Point point;  // of its first slot
    idx count;    // slots; none if not positive
    idx first;    // the number of its first slot in its segment
} Chunk;

// `slot` is the number of elements in a slot.
INLINE Chunk chunk_at(const Params p, ENTRIES(Axis) segments, const idx unit, const idx slot)
{
    const idx spread = (idx)1 << p.spread_log;
    idx segment = unit >> p.spread_log;
    const idx first = fast_divmod(&segment, p.blocks) * spread * p.chunk + (unit & (spread - 1));
    Chunk chunk = {
        locate(segments, segment),
        min(p.chunk, (p.slots - first + spread - 1) >> p.spread_log),
        first,
    };
    chunk.point.at[AT_IN] += first * slot * p.in_stride;
    chunk.point.at[AT_POSITION] += first * slot * p.position_stride;
#if FORMS > AT_MASK
    chunk.point.at[AT_MASK] += first * p.mask_stride;
    chunk.point.at[AT_CENTER] += first * p.center_stride;
#endif
    return chunk;
}

INLINE void emit(const Params p, global uchar *out, const idx at, const idx split, const Total1 total)
{
    if (p.partial)
        ((global Partial *)out)[at + split * p.split_stride].total = total;
    else
        PUT_ONE((global OUT *)out + at, finish1(p, total));
}
