// The geometry of a blur: each image has two rows of gaussian.cl, or all share the same two.

#define GEOMETRY_TABLES
#define GEOMETRY_ARGUMENTS , OPERAND(rows)
#define IMAGE_OF(number) blurred(p, FIRST(IN, in), FIRST(OUT, out), FIRST(REAL, rows), number)

INLINE Image blurred(const Params p, global const IN *in, global OUT *out, ENTRIES(REAL) rows, const idx number)
{
    Image image = image_in(p, in, number, out, number);
    ENTRIES(REAL) y = rows + number * p.row_stride;
    ENTRIES(REAL) x = y + p.x_row;
    image.y.ruler = (Ruler){y + 1, max((idx)*y, (idx)0)};
    image.x.ruler = (Ruler){x + 1, max((idx)*x, (idx)0)};
    if (*y < 0) image.y.axis.end = image.x.axis.end = 0;
    return image;
}
