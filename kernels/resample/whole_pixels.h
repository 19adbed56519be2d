// How a GPU's resamplers read a pixel of PIXEL channels at once. With a conversion in the prologue, y and x are
// those of its images.

typedef struct {
    global const IN *at;  // the first pixel of an image
#ifdef CONVERTED
    Sample sample;
#endif
} Corner;

INLINE Corner corner_at(const Params p, global const IN *at)
{
#ifdef CONVERTED
    return (Corner){at, sample_of(p.fused, INPUT_INDEX(p.fused, at))};
#else
    return (Corner){at};
#endif
}

#ifdef CONVERTED
// The rest of the prologue, for so many converted elements from the pixel at y and x on.
INLINE void load_converted(const Params p, const Corner corner, const idx y, const idx x, const int count,
                           const INTO_TYPE *converted, WORK *values)
{
    const idx index = INPUT_INDEX(p.fused, corner.at) + y * p.y_in_stride + x * PIXEL;
    UNROLL for (int k = 0; k < count; k++) {
        const IN element = prologue_of1(p.fused, index + k, 1, 1, converted[k]);
        values[k] = LOAD(element, 1);
    }
}
#endif

INLINE void read_pixel(const Params p, Corner corner, const idx y, const idx x, WORK *values)
{
#ifdef CONVERTED
    INTO_TYPE converted[4];
    corner.sample.y += y;
    converted_pixels1(corner.sample, corner.sample.x + x, 1, converted);
    load_converted(p, corner, y, x, PIXEL, converted, values);
#else
    UNROLL for (int c = 0; c < PIXEL; c++) {
        const IN element = READ_ONE(corner.at + (y * p.y_in_stride + x * PIXEL) + c);
        values[c] = LOAD(element, 1);
    }
#endif
}
