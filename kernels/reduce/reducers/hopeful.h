// Following the scale of every element takes several times the arithmetic. So where the kernel can read a
// chunk again, Parts go without and are HOPEFUL_PARTS; see fold.h. One that was out of range is sealed with
// the scale 0, which a merge hands on. CAREFUL(name) names the Part that does follow it, and its functions.

#ifdef CAN_REFOLD
#define HOPEFUL_PARTS
#define CAREFUL(name) W(careful_##name)
#define CAREFUL_LENGTH 32  // most elements in a Part
#define IS_DOUBTFUL(total) ANY_PART((total).scale == (W(Scale))(0))

// For squares, which may have vanished. `seen` has every bit that any of the elements had.
INLINE W(Scale) W(hoped_scale)(const W(ScaleBits) is_in_range, const W(ScaleBits) seen)
{
    const W(Scale) scale = is_in_range ? (W(Scale))(1) : (W(Scale))(0);
    return (seen & ~SCALE_BITS(-0.0f)) == 0 ? FIRST_SCALE : scale;
}
#else
#define CAREFUL(name) W(name)
#endif
