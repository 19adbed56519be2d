// How a GPU's resamplers read all PIXEL channels of a pixel at once, where the prologue converts colours. y and x
// are those of the converted images, counted from a corner.

typedef struct {
    idx index;  // in the array that is never made
    Sample sample;
} Corner;

INLINE Corner corner_at(const Params p, global const IN *at)
{
    const idx index = INPUT_INDEX(p.fused, at);
    return (Corner){index, sample_of(p.fused, index)};
}

// The rest of the prologue, for so many converted elements from the pixel at y and x on.
INLINE void load_converted(const Params p, const Corner corner, const idx y, const idx x, const int count,
                           const INTO_TYPE *converted, WORK *values)
{
    UNROLL for (int k = 0; k < count; k++) {
        const IN element = prologue_of1(p.fused, corner.index + y * p.y_in_stride + x * PIXEL + k, 1, 1, converted[k]);
        values[k] = LOAD(element, 1);
    }
}

INLINE void read_pixel(const Params p, Corner corner, const idx y, const idx x, WORK *values)
{
    INTO_TYPE converted[4];
    corner.sample.y += y;
    converted_pixels1(corner.sample, corner.sample.x + x, 1, converted);
    load_converted(p, corner, y, x, PIXEL, converted, values);
}
