"""The tuning numbers of crops, warps, regions, colours and boxes."""

from dataclasses import dataclass


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Vision:
    """A part of `Tuning`."""

    # Crops, blurs and batches of images
    crop_rows: int = 4  # GPU: rows of a tile that share their x weights, or that a work-item has under way
    blur_rows: int = 8  # GPU: the same for a blur, whose rows are short
    crop_elements: int = 48  # GPU: with few taps, the inputs that it has in flight, ...
    crop_loads: int = 4  # ... and with many, the vectors
    crop_height: int = 32  # GPU: most rows in a tile
    crop_tile_bytes: int = 24 * 2**10  # GPU: local memory for the sums of the y taps
    crop_group_size: int = 128  # GPU: where it has those
    crop_depth: int = 16  # most sets of interleaved channels that are made side by side
    cpu_crop_width: int = 256  # CPU: most columns in a tile, ...
    cpu_crop_height: int = 256  # ... and most rows
    crop_line_bytes: int = 2**15  # CPU: the sums of the y taps, ...
    crop_weight_bytes: int = 2**15  # ... and the x weights of a strip
    crop_listed_taps: int = 64  # CPU: more y weights are worked out wherever they are used

    # Warps of images, and grids
    remap_group_size: int = 128  # GPU
    remap_patch: int = 32  # GPU: work-items that run together, ...
    remap_patch_width: int = 16  # ... of which so many lie side by side
    remap_pixels: int = 2  # GPU: that a work-item blends at once, or twice as many of one tap, ...
    remap_taps: int = 8  # ... if each has at most this many
    remap_item_bytes: int = 96  # GPU: of the result, that a work-item makes
    remap_planes: int = 16  # the most that share their points, unless they are neighbours in memory
    cpu_remap_tile_width: int = 128
    cpu_remap_tile_height: int = 32

    # Regions of interest
    roi_bins: int = 8  # a task has at most so many bins each way; twice as many if there are few channels
    roi_taps: int = 48  # room for the taps of each of those along one axis
    roi_channel_bytes: int = 256  # GPU: of a pixel, that a task takes
    cpu_roi_channel_bytes: int = 256
    roi_team: int = 8  # GPU: neighbouring work-items that read one pixel
    roi_copied_taps: int = 10  # GPU: with more taps for each element, channels are first made neighbours
    cpu_roi_copied_taps: int = 2

    # Colour conversions
    color_bytes: int = 8  # GPU: of each channel, that a work-item takes from a row, ...
    interleaved_color_bytes: int = 4  # ... or this many if it writes them as pixels
    pixel_rows: int = 4  # GPU: rows for a work-item that resamples converted pixels with two taps
    pixel_tile_rows: int = 2  # GPU: with more taps, this replaces tile_rows
    converted_reads: int = 5  # a resampling converts colours as it loads, if it loads each at most so often
    converted_share: int = 4  # GPU: any other kernel does, if it loads at most one in so many
    cpu_converted_share: int = 16

    # Non-maximum suppression
    suppressed_block: int = 4096  # GPU: boxes that one work-group resolves, ...
    resolving_items: int = 1024  # ... so many at a time
    suppressed_columns: int = 128  # GPU: rivals that a work-group stages; a multiple of 32
    cpu_suppressed_block: int = 1024
