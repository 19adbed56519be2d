"""Downscale a Zarr volume that is larger than the memory of the workers.

    python examples/downscale_zarr.py                       # a made-up volume of 8 GiB, in a temporary folder
    python examples/downscale_zarr.py scan.zarr small.zarr  # your own

It needs the [dask] extra and zarr 3.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import dask.array as da
import numpy as np
import psutil
import zarr
from dask.diagnostics import ProgressBar
from dask.utils import format_bytes, parse_bytes
from distributed import Client, LocalCluster, progress

import clarray_ops as clo


def downscale(client: Client, source: Path, target: Path, scale: float) -> tuple[da.Array, da.Array]:
    volume = da.from_zarr(source)
    small = clo.resize(volume, scale=scale, antialias=True)
    writing = client.compute(small.to_zarr(target, compute=False))
    progress(writing)
    client.gather(writing)  # raises what a task raised
    return volume, small


def make_volume(path: Path, shape: list[int], chunk: int) -> None:
    """Ripples with 12 bits, written chunk by chunk."""
    z, y, x = (
        (1365 * da.sin(da.arange(n, chunks=chunk) / period) ** 2).astype(np.uint16)
        for n, period in zip(shape, (7, 11, 13), strict=True)
    )
    codec = zarr.codecs.BloscCodec(cname="lz4", shuffle="shuffle")
    stored = zarr.create_array(path, shape=shape, chunks=(chunk,) * 3, dtype=np.uint16, compressors=codec)
    with ProgressBar(dt=1):
        da.store(z[:, None, None] + y[:, None] + x, stored, lock=False)


def worker_report() -> str:
    if sys.platform == "win32":
        peak = psutil.Process().memory_info().peak_wset
    else:
        import resource

        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    device = clo.get_queue().device.name.strip() if clo.devices() else "NumPy"
    return f"peak memory {format_bytes(peak)}, {clo.stats()['launches']} launches on {device}"


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", nargs="?", type=Path, help="a Zarr array; by default one is made up")
    parser.add_argument("target", nargs="?", type=Path, help="where the result goes; it must not exist")
    parser.add_argument("--scale", type=float, default=0.25)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--memory-limit", type=parse_bytes, default="1GiB", help="of each worker")
    parser.add_argument("--shape", type=int, nargs=3, default=[4096, 1024, 1024], help="of a made-up volume")
    parser.add_argument("--chunk", type=int, default=256, help="the side of its chunks")
    options = parser.parse_args()
    if options.source and not options.source.exists():
        parser.error(f"{options.source} does not exist")
    if options.target and options.target.exists():
        parser.error(f"{options.target} exists already")
    return options


def main() -> None:
    options = parse()
    with tempfile.TemporaryDirectory() as folder:
        source, target = options.source, options.target or Path(folder, "small.zarr")
        if source is None:
            print("Making a volume")
            make_volume(source := Path(folder, "volume.zarr"), options.shape, options.chunk)
        cluster = LocalCluster(
            n_workers=options.workers, threads_per_worker=1, memory_limit=options.memory_limit,
            host="127.0.0.1", dashboard_address="127.0.0.1:0", local_directory=folder,
        )  # fmt: skip
        with cluster, Client(cluster) as client:
            print("Downscaling")
            start = time.perf_counter()
            volume, small = downscale(client, source, target, options.scale)
            seconds, reports = time.perf_counter() - start, client.run(worker_report)

    limit = options.workers * options.memory_limit
    print(f"\n{volume.shape} -> {small.shape} {small.dtype}")
    print(
        f"{format_bytes(volume.nbytes)}, {volume.nbytes / limit:.1f} times the workers' {format_bytes(limit)}"
    )
    print(f"{seconds:.1f} s, {format_bytes(int(volume.nbytes / seconds))}/s")
    for number, report in enumerate(reports.values()):
        print(f"worker {number}: {report}")


if __name__ == "__main__":
    main()
