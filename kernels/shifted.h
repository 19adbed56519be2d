// The 16 bytes that follow the first `skip` of two words, where `skip` is below 16.
INLINE uint4 shifted(const uint4 a, const uint4 b, const uint skip)
{
    const uint4 c = skip & 8 ? (uint4)(a.zw, b.xy) : a;
    const uint2 d = skip & 8 ? b.zw : b.xy;
    const uint4 low = skip & 4 ? (uint4)(c.yzw, d.x) : c;
    const uint4 high = (uint4)(low.yzw, skip & 4 ? d.y : d.x);
    return convert_uint4(upsample(high, low) >> ((skip & 3) * 8));
}

// 16 bytes at any address, cut from two aligned words. It may touch the 16 bytes after them.
INLINE uint4 shifted_word(global const uchar *p)
{
    const uint skip = (uint)(size_t)p & 15;
    global const uint4 *words = (global const uint4 *)(p - skip);
    return shifted(words[0], words[1], skip);
}
