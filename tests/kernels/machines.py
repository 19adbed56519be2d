"""Device profiles under which any device runs any kernel variant."""

import contextlib
from dataclasses import replace

import pytest

from clarray_ops.core.profile import NARROW_VECTORS, DeviceProfile, Tuning
from clarray_ops.dispatch.config import profile_override, stream_for
from clarray_ops.runtime.devices import keeps_subnormals

# With these numbers, arrays of a few thousand elements span several groups, tiles, strips and splits.
SMALL = Tuning(
    group_size=16,
    items_per_unit=64,
    coalesced_items=4,
    groups_per_core=4,
    bytes_per_group=256,
    packs_in_flight=2,
    packed_row=6,
    shortest_packed_walk=3,
    copy_stretch_bytes=128,
    copy_scattered_steps=4,
    copy_shortest_stretch=32,
    copy_burst_bytes=64,
    copy_row_bytes=160,
    copy_plane_bytes=400,
    turned_columns=32,
    uncached_bytes=1024,
    transposed_tile_bytes=1024,
    short_map_row=24,
    realigned_map_steps=2,
    scan_items=3,
    scan_piece=8,
    sort_items=5,
    longest_ranked=24,
    shortest_sorted_piece=16,
    small_room=16,
    large_room=16,
    shortest_sieve=32,
    sieve_items=2,
    searches=2,
    product_span=4,
    product_depth=4,
    longest_tiled_sum=32,
    longest_dot=4,
    shortest_product_piece=8,
    panel_rows=3,
    block_panels=3,
    block_bytes=128,
    product_strip=32,
    slots_per_item=8,
    fewest_slots_per_item=2,
    short_row_tile_bytes=4096,
    strip_vectors=4,
    streamed_vectors=3,
    tile_bytes=2048,
    tile_outputs=512,
    tile_footprints=2,
    column_bytes=128,
    column_tile_bytes=8192,
    line_bytes=512,
    ring_bytes=2048,
    shortest_line=48,
    turned_bytes=4096,
    strip_rows=20,
    streamed_bytes=4096,
    streamed_line_bytes=0,
    band_bytes=2048,
    unshared_weights=200,
    widest_folded_blur=20,
    stencil_tile_bytes=4096,
    stencil_rows=4,
    stencil_taps=3,
    stencil_loads=2,
    cpu_stencil_tile_bytes=4096,
    cpu_stencil_row_bytes=128,
    cpu_stencil_rows=2,
    cpu_stencil_taps=3,
    piece_weights=24,
    cpu_shortest_box=5,
    widest_chords=9,
    lowest_level=2,
    slide_rows=2,
    network_cells=27,
    network_rows=2,
    network_blocks=2,
    cpu_network_rows=2,
    marched_sums=6,
    marched_depth=3,
    sweep_run=4,
    smallest_patch_side=3,
    patch_batch=2048,
    cpu_patch_batch=2048,
    warp_team=4,
    warp_span=8,
    cpu_warp_span=16,
    warp_tile_width=32,
    warp_tile_height=4,
    folded_bytes=8192,
    folded_sums=32,
    folded_channels=24,
    distance_nodes=4,
    distance_lines=2,
    distance_padding=1,
    chamfer_rows=1,
    measured_rows=5,
    cached_labels=4,
    shortest_measured_axis=6,
    measured_line=80,
    flood_tile=32,
    direct_flood_tile=16,
    cpu_flood_tile=64,
    smallest_flood_tile=32,
    flood_queue=32,
    flood_budget=2,
    flood_launches=8,
    spacing_batch=16,
    tap_table_bytes=131072,
    repeated_outputs=24,
    crop_rows=2,
    blur_rows=3,
    crop_height=6,
    crop_tile_bytes=768,
    cpu_crop_width=24,
    cpu_crop_height=7,
    crop_line_bytes=768,
    crop_weight_bytes=768,
    crop_listed_taps=8,
    remap_group_size=16,
    remap_patch=4,
    remap_patch_width=2,
    remap_item_bytes=24,
    remap_planes=3,
    cpu_remap_tile_width=16,
    cpu_remap_tile_height=5,
    roi_bins=3,
    roi_taps=6,
    roi_channel_bytes=48,
    cpu_roi_channel_bytes=128,
    roi_team=2,
    suppressed_block=96,
    suppressed_columns=32,
    resolving_items=16,
    cpu_suppressed_block=40,
)

OTHER_BUILDS = [
    pytest.param({"small": False}, id="as tuned"),
    pytest.param({"wide_indices": True}, id="64-bit indices"),
    pytest.param({"cpu_lanes": NARROW_VECTORS.cpu_lanes}, id="narrow vectors"),
]

H100 = DeviceProfile(gpu=True, compute_units=132, max_group_size=1024, local_bytes=48 * 1024, float64=True)
DESKTOP = DeviceProfile(gpu=False, compute_units=8, max_group_size=4096, local_bytes=32 * 1024, float64=True)


@contextlib.contextmanager
def planned_for(profile):
    token = profile_override.set(profile)
    try:
        yield
    finally:
        profile_override.reset(token)


def forced(kind, variant, *, small=True, cpu_lanes=None, register_bytes=None, **changes):
    """Plan as for a "gpu" or a "cpu", within the limits of the device at hand."""
    own = stream_for(None).compiler.profile
    # A GPU reserves a work-item's private arrays for all its threads: at a CPU's sizes, tens of gigabytes.
    small = small or (own.gpu and kind == "cpu")
    tuning = replace(SMALL if small else Tuning(), cpu_lanes=cpu_lanes or own.tuning.cpu_lanes)
    tuning = replace(tuning, register_bytes=register_bytes or own.tuning.register_bytes)
    tuning = replace(tuning, always_fused_elements=2**62)
    changes = {"subnormal_loads": keeps_subnormals(stream_for(None).device), **changes}
    return planned_for(
        replace(own, gpu=kind == "gpu", compute_units=3, tuning=tuning, variant=variant, **changes)
    )
