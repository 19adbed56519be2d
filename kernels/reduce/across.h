// Lanes across neighbouring outputs, the columns. The last vector is moved back to overlap the one
// before it, so no lane reads past the columns, and the lanes that repeat are not written.

INLINE idx first_column(const Params p, const idx vector)
{
    return LANES == 1 ? vector : min(vector * LANES, p.columns - LANES);
}

INLINE L(Total) fold_columns(const Params p, global const IN *in, const Point outer,
                             const Chunk chunk, const idx vector)
{
    const idx first = outer.at[AT_IN] + chunk.point.at[AT_IN]
                      + first_column(p, vector) * p.column_in_stride;
    return L(fold)(p, in + first, p.in_stride * ((idx)1 << p.spread_log), chunk.count,
                   chunk.point.at[AT_POSITION], p.position_stride * ((idx)1 << p.spread_log),
                   p.column_in_stride, in + p.last);
}

INLINE Total1 column_total(const Params p, const L(Total) total, const idx vector, const int lane)
{
    idx round = first_column(p, vector) + lane;
    fast_divmod(&round, p.period);
    return L(lane)(total, lane, round * p.period_stride);
}

INLINE void emit_column(const Params p, global uchar *out, const Point outer, const idx split,
                        const idx vector, const int lane, const Total1 total)
{
    const idx column = first_column(p, vector) + lane;
    if (column >= vector * LANES)
        emit(p, out, outer.at[AT_OUT] + column * p.column_out_stride, split, total);
}

// Whether finished results can be written as one vector.
INLINE bool is_whole(const Params p, const idx vector)
{
    return !p.partial && p.column_out_stride == 1 && (vector + 1) * LANES <= p.columns;
}

INLINE void emit_whole(const Params p, global uchar *out, const Point outer, const idx vector,
                       const L(Total) total)
{
    const VEC(OUT, LANES) results = L(finish)(p, total);
    PUT(LANES, (global OUT *)out + outer.at[AT_OUT] + vector * LANES, results);
}
