VARIANTS = {
    "reduce/columns": ("column, narrow column", ""),
    "reduce/merge": ("merge", "merge"),
    "reduce/pixels": ("", "pixels"),
    "reduce/rows": ("row, general", "row, spaced row, general"),
    "reduce/short_rows": ("short row", ""),
    "reduce/windows": ("window", ""),
    "reduce/words": ("row, pixels", ""),
    "reduce/strips": ("", "column, narrow column, spaced column, short row"),
}

SWITCHES = {
    "reduce/": {"COMPLEX": "0 1", "FINISH": "- *", "STEPS": "- *", "IN_ORDER": "0 1", "SKIPS_NAN": "- 1"},
    "reduce/columns": {"ACCESS": "PLAIN ALIGNED SHIFTED", "BATCH": "- *"},
    "reduce/pixels": {"VECTORS": "1 *"},
    "reduce/rows": {
        "ACCESS": "PLAIN ALIGNED SHIFTED SPACED",
        "FORMS": "2 4",
        "MASKED": "0 1",
        "CENTER": "- *",
        "SETTLED": "- *",
    },
    "reduce/short_rows": {"ACCESS": "PLAIN ALIGNED SHIFTED"},
    "reduce/words": {"PEELED": "0 1", "UNALIGNED": "- 1", "FURTHER": "- *"},
    "reduce/strips": {"ACCESS": "PLAIN SPACED", "PACKED": "- 0 *"},
}

SMALL = {
    "slots_per_item": 8,
    "fewest_slots_per_item": 2,
    "short_row_tile_bytes": 4096,
    "strip_vectors": 4,
    "streamed_vectors": 3,
    "longest_chunk_of_words": 20,
    "longest_row_of_words": 200,
    "fewest_peeled_slots": 2,
    "fewest_windows": 16,
    "narrowest_strip_bytes": 64,
    "bytes_per_partial": 16,
    "one_launch_bytes": 256,
}
