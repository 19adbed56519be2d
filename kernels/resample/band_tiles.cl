// bands.h for a GPU. A work-item first transposes 16 bytes of four rows into local memory. Then it
// owns one output element of all 16 rows.

#include "resample/bands.h"

// A gap after every 16 elements keeps the work-items' stores in different banks.
#define SPOT(element) ((element) + ((element) >> 4))

// Exchanges the fields of a that `mask` leaves out with those of b that it has.
INLINE void exchange(uint4 *a, uint4 *b, const uint mask, const uint bits)
{
    const uint4 low = bitselect(*b << bits, *a, (uint4)(mask));
    *b = bitselect(*b, *a >> bits, (uint4)(mask));
    *a = low;
}

INLINE int4 bytes_of(const uint word)
{
    const int4 bytes = as_int4(BYTES_OF(word));
    return (IN)-1 < 0 ? (bytes ^ 128) - 128 : bytes;
}

KERNEL resample_band_tiles(PARAMS, TABLE(Axis) batch, TABLE(idx) starts, TABLE(REAL) weights,
                           OPERAND(in), OPERAND(out) FUSED_ARGUMENTS)
{
    local uint4 elements[SPOT(CAPACITY)];
    OPEN_FUSED(in, out)
    global const IN *last = FIRST(IN, in) + p.last;
    const Band band = band_of(p, batch, starts, FIRST(IN, in), FIRST(OUT, out), get_group_id(0));
    const bool whole = is_whole(p, band, last);

    for (int item = get_local_id(0); item < 4 * p.tile_vectors.value; item += GROUP) {
        const int quarter = item & 3, element = (item >> 2) * LANES;
        uint4 rows[4];
        if (whole)
            UNROLL for (int r = 0; r < 4; r++)
                rows[r] = as_uint4(READ_LANES(band.in + ((4 * quarter + r) * p.y_in_stride + element)));
        else
            UNROLL for (int r = 0; r < 4; r++)
                rows[r] = as_uint4(fetch_ragged(p, band, 4 * quarter + r, element, last));
        exchange(rows, rows + 1, 0x00ff00ff, 8);
        exchange(rows + 2, rows + 3, 0x00ff00ff, 8);
        exchange(rows, rows + 2, 0x0000ffff, 16);
        exchange(rows + 1, rows + 3, 0x0000ffff, 16);
        local uint *words = (local uint *)(elements + SPOT(element)) + quarter;
        UNROLL for (int r = 0; r < 4; r++) {
            words[4 * r] = rows[r].s0;
            words[4 * (r + 4)] = rows[r].s1;
            words[4 * (r + 8)] = rows[r].s2;
            words[4 * (r + 12)] = rows[r].s3;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (idx item = get_local_id(0); item < band.columns * p.channels; item += GROUP) {
        idx column = item;
        const idx channel = fast_divmod(&column, p.packs);
        const Taps x = x_taps_of(p, starts, weights, band.first + column);
        int16 sums = 0;
        uint element = x.start * p.x_in_stride - band.left + channel;
#pragma unroll 2
        for (idx k = 0; k < X_COUNT(p); k++, element += p.x_in_stride) {
            const uint4 words = elements[SPOT(element)];
            sums += x.weights[k * p.x_tap_pitch] * (int16)(bytes_of(words.s0), bytes_of(words.s1),
                                                           bytes_of(words.s2), bytes_of(words.s3));
        }
        global OUT *out = band.out + (column * p.x_out_stride + channel * p.channel_out_stride);
        UNROLL for (int r = 0; r < LANES; r++) {
            const int sum = LANE(int, sums, r);
            if (r < band.height) PUT(1, out + r * p.y_out_stride, STORE(sum, 1));
        }
    }
}
