// The knots of an interpolation, and their buckets: equal parts of the range from the first to the last.
//
// A bucket's number never falls as the position rises, however it is rounded. So every knot of an earlier bucket
// lies before a point, and every knot of a later one after it.
//
// Macros
//   KNOT, LOAD_KNOT(x, n)  a knot's position in memory, and as a double

#define KNOT_AT(k) LOAD_KNOT(knots[(k) * p.knot_stride], 1)

typedef struct { double first, last, density; } Range;

INLINE Range range_of(const Params p, global const KNOT *knots)
{
    const double first = KNOT_AT(0), last = KNOT_AT(p.knots - 1);
    return (Range){first, last, p.buckets / (last - first)};
}

INLINE idx bucket_of(const Params p, const Range range, const double x)
{
    const double place = (x - range.first) * range.density, most = p.buckets - 1;
    return (int)(place < most ? (place > 0 ? place : 0) : most);
}
