// The geometry of crops: a box for each, and perhaps the number of its image and whether it is flipped.
//
// Macros
//   BOX, LOAD_BOX(x)        the type of the edges in memory, and the conversion to a float; without it they are doubles
//   SOURCE, FLIP            if defined, the types of the images' numbers, and of the flags
//   FARTHEST                the limit on an edge, as in arguments/vision/crops.py

#define GEOMETRY_TABLES
#define GEOMETRY_ARGUMENTS , OPERAND(boxes), OPERAND(indices), OPERAND(flips)
#define IMAGE_OF(number) \
    cropped(p, FIRST(IN, in), FIRST(OUT, out), FIRST(BOX, boxes), SOURCE_OF(number), IS_FLIPPED(number), number)

#ifdef SOURCE
#define SOURCE_OF(number) (long)FIRST(SOURCE, indices)[(number) * p.index_stride]
#else
#define SOURCE_OF(number) (p.images == 1 ? 0 : (number))
#endif
#ifdef FLIP
#define IS_FLIPPED(number) (FIRST(FLIP, flips)[(number) * p.flip_stride] != 0)
#else
#define IS_FLIPPED(number) false
#endif

// An edge from FARTHEST on is not `valid`, nor is a NaN.
INLINE Exact edge_at(ENTRIES(BOX) at, bool *valid)
{
#ifdef LOAD_BOX
    const float edge = LOAD_BOX(*at);
    *valid &= fabs(edge) < FARTHEST;
    return exact_of_float(edge);
#else
    *valid &= (*at & LONG_MAX) < (ulong)(1023 + 31 - clz(FARTHEST)) << 52;
    return exact_of_double(*at);
#endif
}

// Makes the line blank unless its two edges are in order and within the limits.
INLINE void fit(const Params p, Line *line, ENTRIES(BOX) edges, const idx longest, const bool flipped, bool valid)
{
    const idx m = line->axis.m;
    Exact lo = edge_at(edges, &valid), hi = edge_at(edges + p.edge_stride, &valid);
    valid = valid && exact_less(lo, hi) && !exact_less(exact(longest), exact_difference(hi, lo));
    if (!valid) line->axis.end = 0, lo = exact(0), hi = exact(1);
    line->ruler = ruler_of(p, lo, hi, m, flipped ? m - 1 : 0, flipped ? -1 : 1);
}

INLINE Image cropped(const Params p, global const IN *in, global OUT *out, ENTRIES(BOX) boxes, const long source,
                     const bool flipped, const idx number)
{
    const bool exists = 0 <= source && source < p.images;
    Image image = image_in(p, in, exists ? source : 0, out, number);
    boxes += number * p.box_stride;
    fit(p, &image.y, boxes + p.y_edges, p.y_longest, flipped && p.flips_y, exists);
    fit(p, &image.x, boxes + p.x_edges, p.x_longest, flipped && !p.flips_y, exists);
    return image;
}
