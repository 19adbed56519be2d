// The axes of the image, slowest first, as a table whose sizes are their strides in C order.

#define ORIGIN 0   // the forms: where the image starts within a larger one, ...
#define ROTATED 1  // ... and the strides of an array between two passes

#define NO_KEY ((idx)1 << (8 * sizeof(idx) - 1))  // a key is how far the site lies from the element, in C order

// The coordinate along an axis, of a flat position from which the slower axes have been taken.
INLINE idx take_coordinate(idx *flat, const Axis axis)
{
    idx coordinate = *flat;
    *flat = fast_divmod(&coordinate, axis.size);
    return coordinate;
}

// Without any site, SciPy measures from (-1, 0, ..., 0).
INLINE idx phantom(const idx axis) { return axis == 0 ? -1 : 0; }

#ifdef ROOT
#define SCALED(root) (root) * (SPACED ? VALUE(ROOT, p.unit) : 1)
#define DISTANCE(cost) (OUT)((cost) == 0 ? 0 : SCALED(sqrt((ROOT)(cost))))  // NVIDIA's root of 0 is slow
#endif
