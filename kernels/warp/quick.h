// The spline at W points at once, in plain floats that count from an element nearby. It leaves out the points that have
// a tap outside, that are near a tie, or that meet a value which is not finite.
//
// Macros
//   QUICK, LOAD_QUICK(x, n)  the type of those floats, and the conversion of a listed coordinate to it
//   ADJACENT                 whether the taps along the first axis are neighbours in memory
//   OUT_MASK                 a signed type as wide as OUT

typedef VEC(QUICK, W) Places;
typedef VEC(REAL, W) Reals;
typedef VEC(WORK, W) Sums;

#define SLACK 0x1p-13f  // above the error of a place ...
#define REACH 256       // ... that lies at most this far from the element
#define ROUNDER (sizeof(QUICK) == 4 ? 0x1.8p23f : 0x1.8p52f)  // adding it leaves an integer in the low bits
#define INTEGER_OF_float(x) (AS(int, W, x) - 0x4b400000)
#define INTEGER_OF_double(x) TO(int, W, AS(long, W, x))

// From that element: where each axis begins and ends, and the offset of its own first tap.
typedef struct { QUICK low[RANK], high[RANK]; idx stride[RANK], first; } Frame;

INLINE Frame frame_at(ENTRIES(Source) axes, const long *wholes, const idx batch)
{
    Frame frame;
    frame.first = batch;
    UNROLL for (int k = 0; k < RANK; k++) {
        const Source axis = axes[k];
        const long whole = wholes[k] - axis.start;
        frame.low[k] = -whole, frame.high[k] = axis.n - 1 - whole, frame.stride[k] = axis.stride;
        frame.first = (uidx)frame.first + (uidx)(whole - ORDER / 2) * (uidx)axis.stride;
    }
    return frame;
}

// Each lane's first tap, and how far its point lies into the polynomial piece. Those not inside have the array's first.
typedef struct { Mask inside; Reals t[RANK]; idx offsets[W]; } Footing;

INLINE void find_footing(Footing *footing, const Frame frame, const Places *places, Mask inside, VEC(INDEX, W) found)
{
    UNROLL for (int k = 0; k < RANK; k++) {
        const Places place = places[k], rounded = (ORDER % 2 ? place - 0.5f : place) + ROUNDER;
        const QUICK low = frame.low[k] > -0x1p22f ? frame.low[k] : -0x1p22f;  // beyond these, ROUNDER fails
        const QUICK high = frame.high[k] < 0x1p22f ? frame.high[k] : 0x1p22f;
        inside &= TO(int, W, (place > low + (ORDER / 2 + SLACK)) & (place < high - (ORDER / 2 + SLACK)));
        const Reals rest = TO(REAL, W, place - (rounded - ROUNDER)), t = footing->t[k] = ORDER % 2 ? rest : rest + 0.5f;
        if (ORDER == 0) inside &= TO(int, W, fabs(rest) < 0.5f - SLACK);
        found += TO(INDEX, W, CAT(INTEGER_OF_, QUICK)(rounded)) * (ADJACENT && k == 0 ? 1 : frame.stride[k]);
    }
    footing->inside = inside;
    VSTORE(W)((found + frame.first) & TO(INDEX, W, inside), 0, footing->offsets);
}

// The lanes whose points are surely beyond an end.
INLINE Mask beyond(const Frame frame, const Places *places)
{
    Mask outside = 0;
    UNROLL for (int k = 0; k < RANK; k++)
        outside |= TO(int, W, (places[k] < frame.low[k] - SLACK) | (places[k] > frame.high[k] + SLACK));
    return outside;
}

// The taps of one row of the footprint, for each lane.
INLINE void read_taps(const Params p, Sums *taps, global const IN *in, const idx *firsts, const idx row,
                      const idx stride)
{
    idx offsets[W];  // added without a sign, or a GPU would add them in 64 bits
    EVERY_LANE offsets[lane] = ON_CPU ? firsts[lane] : (idx)((uidx)firsts[lane] + (uidx)row);
    in += ON_CPU ? row : 0;
#if ADJACENT && ON_CPU && W == 8 && !defined(PROLOGUE)
#define EACH_RUN(n, lane) VLOAD(n)(0, in + offsets[lane]), VLOAD(n)(0, in + offsets[lane + 1]), \
    VLOAD(n)(0, in + offsets[lane + 2]), VLOAD(n)(0, in + offsets[lane + 3])
    const int whole = TAPS / 2 * 2;
#if TAPS >= 4
    const VEC(IN, 16) a = (VEC(IN, 16))(EACH_RUN(4, 0)), b = (VEC(IN, 16))(EACH_RUN(4, 4));
    const VEC(IN, 16) even = (VEC(IN, 16))(a.even, b.even), odd = (VEC(IN, 16))(a.odd, b.odd);
    taps[0] = LOAD(even.even, W), taps[1] = LOAD(odd.even, W), taps[2] = LOAD(even.odd, W), taps[3] = LOAD(odd.odd, W);
    in += 4;
#endif
#if TAPS % 4 >= 2
    const VEC(IN, 16) pairs = (VEC(IN, 16))(EACH_RUN(2, 0), EACH_RUN(2, 4));
    taps[whole - 2] = LOAD(pairs.even, W), taps[whole - 1] = LOAD(pairs.odd, W);
#endif
    in -= TAPS / 4 * 4;
#else
    const int whole = 0;
#endif
    UNROLL for (int tap = whole; tap < TAPS; tap++) {
        VEC(IN, W) x;
        EVERY_LANE LANE(IN, x, lane) = READ_ONE(in + offsets[lane] + tap * (ADJACENT ? 1 : stride));
        taps[tap] = LOAD(x, W);
    }
}

// Returns the lanes that it has settled. The others have p.fill.
INLINE Mask interpolate(const Params p, global const IN *in, const Frame frame, const Footing *footing, Results *results)
{
    Mask inside = footing->inside;
    *results = (Results)(VALUE(OUT, p.fill));
    if (!any(inside)) return inside;
    Reals weights[RANK][TAPS];
    UNROLL for (int k = 0; k < RANK; k++) {
        WEIGH(weights[k], footing->t[k])
    }
    Sums sum = 0;
    UNROLL_ROWS for (int row = 0; row < TAP_ROWS; row++) {
        idx offset = 0;
        Reals weight = 1;
        UNROLL for (int k = 1, rest = row; k < RANK; k++, rest /= TAPS) {
            offset += rest % TAPS * frame.stride[k];
            weight *= weights[k][rest % TAPS];
        }
        Sums taps[TAPS];
        read_taps(p, taps, in, footing->offsets, offset, frame.stride[0]);
#if ORDER == 0
        sum = taps[0];
#else
        Sums line = weights[0][0] * taps[0];
        UNROLL for (int tap = 1; tap < TAPS; tap++) line += weights[0][tap] * taps[tap];
        sum = row ? weight * line + sum : weight * line;
#endif
    }
#if ORDER > 0
    inside &= TO(int, W, sum - sum == 0);
#endif
    *results = select(*results, STORE(sum, W), TO(OUT_MASK, W, inside));
    return inside;
}
