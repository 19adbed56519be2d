// The elements as rows. The table of axes has one along the rows and one down them, and then the space of all
// others. Form 0 is an offset into the labels, and form 1 into the values.
//
// Macros
//   LABEL_VECTORS, VALUE_VECTORS  whether a row of them has no gaps; on a GPU, and starts at a multiple of LANES

#define PASS const Params p, TABLE(Axis) space, OPERAND(labels), OPERAND(values), SLOTS, OPERAND(known), OPERAND(table)
#define OPEN_PASS                                             \
    OPEN_SLOTS                                                \
    const Axis along = space[1], down = space[2];             \
    global const LABEL_BITS *labels = FIRST(LABEL_BITS, labels); \
    global const VALUE_BITS *values = FIRST(VALUE_BITS, values);

#define LABEL_STEP (LABEL_VECTORS ? 1 : along.stride[0])
#define VALUE_STEP (VALUE_VECTORS ? 1 : along.stride[1])
#define WIDTH_OF(y) ((y) == p.rows - 1 ? p.last_width : p.width)

INLINE Point moved(Point point, const Axis axis, const idx steps)
{
    UNROLL for (int form = 0; form < FORMS; form++) point.at[form] += steps * axis.stride[form];
    return point;
}
