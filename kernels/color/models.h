// The arithmetic of a conversion, on N pixels. Included once for each width, with contraction off. It calls no
// function that may round as it likes, so all widths give the same bits.
//
// Between a load and a store, white is 1, a hue counts sixths of the circle, chroma is centred on 0, and Lab is
// the CIE's. Where the scale does not matter, RGB keeps that of the source.
//
// Macros: those of images.h, and
//   COLOR_REAL, COLOR_CONSTANT(x)  the type of the arithmetic, and a literal of it
//   COLOR_COPIES                   whether samples only change their places
//   COLOR_AVERAGES                 whether each pair of pixels gets its mean chroma
//   COLOR_CLIPS                    whether the RGB of a YCbCr is clipped
//   COLOR_FIXED_POINT              whether Lab has the steps of OpenCV's tables for bytes
//   COLOR_SHORTS, COLOR_CPU        if it is a matrix on bytes, a CPU takes that in 16-bit lanes, which count 32nds:
//                                  for each result, three factors times 2^13 and a term
//   FROM_LIMITED                   whether a luma below black counts as black
//   FROM_LOAD, INTO_STORE          between memory and COLOR_REAL; the second only for floats
//   INTO_OPAQUE, INTO_PERIOD       as stored: an alpha that the source lacks, and the circle of hues
// and with FROM_ and INTO_
//   _MODEL, _WHOLE                 what the channels mean, and whether they are integers
//   _ZEROS, _SCALES                a load is (x - zero) * scale, and a store x * scale + zero
//   _FACTORS                       the model's matrix

#define Reals VEC(COLOR_REAL, N)
#define Wholes VEC(int, N)
#define OF(x) ((Reals)(COLOR_CONSTANT(x)))
#define OWN(name) CAT(color_##name, N)

// A NaN in `a` stays. A comparison is one instruction on a CPU, and fmax on a GPU.
INLINE Reals OWN(above)(const Reals a, const Reals b) { return FROM_WHOLE & (GROUP > 1) ? fmax(a, b) : b > a ? b : a; }
INLINE Reals OWN(below)(const Reals a, const Reals b) { return FROM_WHOLE & (GROUP > 1) ? fmin(a, b) : b < a ? b : a; }
INLINE Reals OWN(clipped)(const Reals x) { return OWN(below)(OWN(above)(x, OF(0.0)), OF(1.0)); }

INLINE Reals OWN(mixed)(const COLOR_REAL *factors, const Reals *x)
{
    return fma(x[2], (Reals)(factors[2]), fma(x[1], (Reals)(factors[1]), x[0] * factors[0]));
}

#if FROM_MODEL == MODEL_LAB || INTO_MODEL == MODEL_LAB
// x to the power of -1/3 or -1/5. Dividing its bits is right within 4%, and each step triples the digits.
INLINE Reals OWN(inverse_root)(const Reals x, const int n)
{
    const VEC(float, N) bits = TO(float, N, AS(int, N, TO(float, N, x)));
    const VEC(float, N) seed = fma(bits, (VEC(float, N))(n == 3 ? -0x1.555556p-2f : -0.2f),
                                   (VEC(float, N))(n == 3 ? 1419915000.0f : 1277923000.0f));
    Reals y = TO(COLOR_REAL, N, AS(float, N, TO(int, N, seed)));
    const Reals first = n == 3 ? OF(0.33333333333333333) : OF(0.2);
    const Reals second = n == 3 ? OF(0.22222222222222222) : OF(0.12);
    UNROLL for (int step = 0; step < (sizeof(COLOR_REAL) == 4 ? 2 : 3); step++) {
        const Reals square = y * y, miss = fma(-(x * y), n == 3 ? square : square * square, OF(1.0));
        y = fma(y * miss, fma(miss, second, first), y);
    }
    return y;
}

INLINE Reals OWN(cube_root)(const Reals x)
{
    const Reals y = OWN(inverse_root)(x, 3);
    return x * y * y;
}
#endif

INLINE void OWN(to_rgb)(Reals *c)
{
    const COLOR_REAL factors[] = {FROM_FACTORS};
#if FROM_MODEL == MODEL_GRAY
    c[1] = c[2] = c[0];
#elif FROM_MODEL == MODEL_YCBCR
    const Reals luma = FROM_LIMITED ? OWN(above)(c[0], OF(0.0)) : c[0], cb = c[1], cr = c[2];
    c[0] = fma(cr, (Reals)(factors[0]), luma);
    c[1] = fma(cb, (Reals)(factors[1]), cr * factors[2]) + luma;
    c[2] = fma(cb, (Reals)(factors[3]), luma);
    if (COLOR_CLIPS) UNROLL for (int k = 0; k < 3; k++) c[k] = OWN(clipped)(c[k]);
#elif FROM_MODEL == MODEL_HSV
    const Reals hue = fma(floor(c[0] * OF(0.16666666666666667)), OF(-6.0), c[0]), saturation = c[1], value = c[2];
    const Reals lacks[3] = {OF(2.0) - fabs(hue - OF(3.0)), fabs(hue - OF(2.0)) - OF(1.0),
                            fabs(hue - OF(4.0)) - OF(1.0)};
    UNROLL for (int k = 0; k < 3; k++) c[k] = value * fma(-saturation, OWN(clipped)(lacks[k]), OF(1.0));
#elif FROM_MODEL == MODEL_LAB
    const Reals fy = fma(c[0], OF(0.0086206896551724138), OF(0.13793103448275862));  // (L + 16) / 116
    const Reals roots[3] = {fma(c[1], OF(0.002), fy), fy, fma(c[2], OF(-0.005), fy)};
    Reals xyz[3];
    UNROLL for (int k = 0; k < 3; k++) {
        const Reals f = roots[k];  // a cube above 6 / 29, and below that its tangent
        xyz[k] = f > OF(0.20689655172413793) ? f * f * f : fma(f, OF(0.12841854934601665), OF(-0.017712903358071262));
    }
#if COLOR_FIXED_POINT
    const Reals whole = rint(fy * OF(16384.0));
    const Reals cut[2] = {whole + floor(fma(c[1], OF(32.7679443359375), OF(0.3125))),
                          whole - floor(fma(c[2], OF(81.919921875), OF(1.78125)))};
    UNROLL for (int k = 0; k < 2; k++) {
        const Wholes f = TO(int, N, cut[k]);
        const Wholes line = TO(int, N, cut[k] * OF(0.1284186)) - 290;  // just above 108 / 841
        xyz[2 * k] = TO(COLOR_REAL, N, f > 3390 ? (f * f >> 14) * f >> 14 : line) * OF(0x1p-14);
    }
#endif
    UNROLL for (int k = 0; k < 3; k++) {
        const Reals light = OWN(clipped)(OWN(mixed)(factors + 3 * k, xyz)), root = OWN(cube_root)(light);
        c[k] = light > OF(0.0031308) ? fma(root * sqrt(sqrt(root)), OF(1.055), OF(-0.055)) : light * OF(12.92);
    }
#endif
}

INLINE void OWN(from_rgb)(Reals *c)
{
    const COLOR_REAL factors[] = {INTO_FACTORS};
    const Reals red = c[0], green = c[1], blue = c[2];
#if INTO_MODEL == MODEL_GRAY || INTO_MODEL == MODEL_YCBCR
    c[0] = OWN(mixed)(factors, c);
    c[1] = (blue - c[0]) * factors[3];
    c[2] = (red - c[0]) * factors[4];
#elif INTO_MODEL == MODEL_HSV
    Reals value = OWN(above)(OWN(above)(red, green), blue);
    if (!FROM_WHOLE) value = green != green ? green : blue != blue ? blue : value;
    const Reals chroma = value - OWN(below)(OWN(below)(red, green), blue);
    const Reals rise = value == red ? green - blue : value == green ? blue - red : red - green;
    const Reals start = value == red ? (rise < OF(0.0) ? OF(6.0) : OF(0.0)) : value == green ? OF(2.0) : OF(4.0);
#if FROM_WHOLE && INTO_WHOLE  // nothing is negative or overflows, so one division serves
    const Reals reciprocal = OF(1.0) / OWN(above)(chroma * value, OF(0x1p-100));
    c[0] = fma(rise * value, reciprocal, start);
    c[1] = chroma * chroma * reciprocal;
#else
    c[0] = start + rise / (chroma == OF(0.0) ? OF(1.0) : chroma);
    c[1] = chroma / fabs(value == OF(0.0) ? (Reals)(INFINITY) : value);
#endif
    c[2] = value;
#elif INTO_MODEL == MODEL_LAB
    Reals light[3], roots[3];
    UNROLL for (int k = 0; k < 3; k++) {
        const Reals x = FROM_WHOLE ? c[k] : OWN(clipped)(c[k]);
        const Reals base = fma(x, OF(0.94786729857819905), OF(0.052132701421800948));  // (x + 0.055) / 1.055
        const Reals power = base * OWN(inverse_root)(base, 5);                         // its 0.8th
        light[k] = x > OF(0.04045) ? power * power * power : x * OF(0.077399380804953560);
        if (COLOR_FIXED_POINT) light[k] = rint(light[k] * OF(2040.0));
    }
    UNROLL for (int k = 0; k < 3; k++) {
        Reals t = OWN(mixed)(factors + 3 * k, light);
        if (COLOR_FIXED_POINT) t = floor(t + OF(0.5)) * OF(0.00049019607843137255);
        roots[k] = t > OF(0.0088564516790356308) ? OWN(cube_root)(t)
                                                 : fma(t, OF(7.7870370370370370), OF(0.13793103448275862));
    }
    c[0] = (roots[1] - OF(0.13793103448275862)) * OF(116.0);
    c[1] = (roots[0] - roots[1]) * OF(500.0);
    c[2] = (roots[1] - roots[2]) * OF(200.0);
#endif
}

INLINE Reals OWN(loaded)(const VEC(FROM_TYPE, N) x, const COLOR_REAL zero)
{
#if FROM_WHOLE && GROUP > 1  // a GPU's conversions are slow, so the integer becomes the low bits of 2^23
    if (sizeof(COLOR_REAL) == 4) return TO(COLOR_REAL, N, AS(float, N, TO(int, N, x) | 0x4b000000)) - (0x1p23f + zero);
#endif
    return FROM_LOAD(x, N) - zero;
}

INLINE Reals OWN(scaled)(const VEC(FROM_TYPE, N) x, const COLOR_REAL zero, const COLOR_REAL scale)
{
    // Intel's CPU compiler multiplies a chroma's bracket out in some builds, which rounds otherwise.
    if (!FROM_WHOLE && zero == 0.5f) return fma(FROM_LOAD(x, N), (Reals)(scale), (Reals)(-zero * scale));
    return OWN(loaded)(x, zero) * scale;
}

INLINE VEC(INTO_TYPE, N) OWN(stored)(Reals x, const COLOR_REAL scale, const COLOR_REAL zero, const int period)
{
#if INTO_WHOLE
    const int top = INTO_OPAQUE;
#if FROM_WHOLE  // it is small, so adding 1.5 * 2^23 rounds it and leaves the integer in the low bits
    Wholes whole = AS(int, N, fma(x, (Reals)(scale), (Reals)(0x1.8p23f + zero))) - 0x4b400000;
    if (period) whole = FROM_MODEL == MODEL_HSV ? whole % period : whole >= period ? whole - period : whole;
    return GROUP > 1 ? TO(INTO_TYPE, N, clamp(whole, (Wholes)(0), (Wholes)(top))) : TO_SATURATED(INTO_TYPE, N, whole);
#else
    x = rint(fma(x, (Reals)(scale), (Reals)(zero)));
    if (period) x = fma(floor((x + OF(0.5)) * ((COLOR_REAL)1 / period)), (Reals)(-period), x);
    return TO(INTO_TYPE, N, TO(int, N, OWN(below)(x > OF(0.0) ? x : OF(0.0), (Reals)(top))));
#endif
#else
    x = zero != 0 ? fma(x, (Reals)(scale), (Reals)(zero)) : x * scale;
    return INTO_STORE(x, N);
#endif
}

// Both have a vector for each place.
INLINE void CAT(convert_pixels, N)(const VEC(FROM_TYPE, N) *from, VEC(INTO_TYPE, N) *into)
{
    const int from_places[4] = {FROM_PLACES}, into_places[4] = {INTO_PLACES};
    const int kept = FROM_CHANNELS == 4 ? INTO_CHANNELS : INTO_CHANNELS == 1 ? 1 : 3;
    if (kept < INTO_CHANNELS) into[into_places[3]] = (VEC(INTO_TYPE, N))(INTO_OPAQUE);
#if COLOR_COPIES
    UNROLL for (int k = 0; k < kept; k++) into[into_places[k]] = from[from_places[k]];
#elif defined(COLOR_SHORTS) && COLOR_CPU
    const int rows[][4] = {COLOR_SHORTS};
    VEC(short, N) centred[3];
    UNROLL for (int j = 0; j < 3; j++) {
        const VEC(uchar, N) x = max(from[from_places[j]], (VEC(uchar, N))(j == 0 ? 16 * FROM_LIMITED : 0));
        centred[j] = (TO(short, N, x) - (short)128) * (short)256;
    }
    UNROLL for (int k = 0; k < kept; k++) {
        VEC(short, N) sum = (VEC(short, N))(rows[k][3]);
        UNROLL for (int j = 0; j < 3; j++) sum += TO(short, N, TO(int, N, centred[j]) * rows[k][j] >> 16);
        into[into_places[k]] = TO_SATURATED(uchar, N, sum >> (short)5);
    }
#else
    const COLOR_REAL from_zeros[] = {FROM_ZEROS}, from_scales[] = {FROM_SCALES};
    const COLOR_REAL into_zeros[] = {INTO_ZEROS}, into_scales[] = {INTO_SCALES};
    Reals c[4];
    UNROLL for (int k = 0; k < FROM_CHANNELS; k++) c[k] = OWN(scaled)(from[from_places[k]], from_zeros[k], from_scales[k]);
#if FROM_MODEL != INTO_MODEL
    OWN(to_rgb)(c);
    OWN(from_rgb)(c);
#endif
#if COLOR_AVERAGES
#define PARTNER(j) LANE(COLOR_REAL, c[k], j ^ 1)
    UNROLL for (int k = 1; k < 3; k++) c[k] = fma(c[k], OF(0.5), PICKED(COLOR_REAL, N, PARTNER) * OF(0.5));
#undef PARTNER
#endif
    UNROLL for (int k = 0; k < kept; k++)
        into[into_places[k]] = OWN(stored)(c[k], into_scales[k], into_zeros[k], k == 0 ? INTO_PERIOD : 0);
#endif
}

// Vector k of the pixels as they follow each other in memory.
INLINE VEC(INTO_TYPE, N) CAT(interleaved, N)(const VEC(INTO_TYPE, N) *samples, const int k)
{
#if IS_BLENDED(INTO_CHANNELS, N)
    VEC(INTO_TYPE, N) spread[3];
#define PICK(j) LANE(const INTO_TYPE, samples[place], THIRD_OF(j - place, N))
    UNROLL for (int place = 0; place < 3; place++) spread[place] = PICKED(INTO_TYPE, N, PICK);
#define WHICH(j) (INTO_MASK)((k * N + j) % 3)
    return ONE_OF_THREE(INTO_MASK, N, spread[0], spread[1], spread[2], WHICH);
#undef WHICH
#elif GROUP == 1 && INTO_CHANNELS == 4 && INTO_SIZE == 1 && N == 16
    const uint16 pixels = upsample(upsample(samples[3], samples[2]), upsample(samples[1], samples[0]));
    return as_uchar16(k == 0 ? pixels.lo.lo : k == 1 ? pixels.lo.hi : k == 2 ? pixels.hi.lo : pixels.hi.hi);
#else
#define PICK(j) LANE(const INTO_TYPE, samples[(k * N + j) % INTO_CHANNELS], (k * N + j) / INTO_CHANNELS)
    return PICKED(INTO_TYPE, N, PICK);
#endif
#undef PICK
}

#undef Reals
#undef Wholes
#undef OF
#undef OWN
