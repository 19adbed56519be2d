"""Count and measure the objects of a Zarr volume that is larger than the memory of the workers.

    python examples/measure_zarr.py                                 # 4 GiB of made-up hollow balls
    python examples/measure_zarr.py scan.zarr results --level 900   # your own

It needs the [dask] extra and zarr 3.
"""

import argparse
import contextlib
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import dask
import dask.array as da
import numpy as np
import zarr
from dask.utils import format_bytes, parse_bytes
from distributed import Client, LocalCluster
from downscale_zarr import worker_report

import clarray_ops as clo
from clarray_ops import ndimage

SPACING, RADIUS, HOLLOW = 50, 20, 12  # of the balls


def measure(volume: da.Array, level: float, folder: Path) -> dict[str, np.ndarray]:
    """Each stage is stored, so that the next reads it and no worker has to hold it."""
    with stage("binary_fill_holes"):
        mask, _ = stored(ndimage.binary_fill_holes(volume > level), folder / "mask.zarr")
    with stage("label"):
        labels, count = ndimage.label(mask)
        labels, (count,) = stored(labels, folder / "labels.zarr", count)
    with stage("distance_transform_edt"):
        depth, _ = stored(ndimage.distance_transform_edt(mask, dtype=np.float32), folder / "depth.zarr")
        print(f"The deepest voxel is {depth.max().compute():.6g} from the background")
    with stage("measurements"):
        index = np.arange(1, count + 1)
        voxels, mean = ndimage.sum_labels(mask, labels, index), ndimage.mean(volume, labels, index)
        return dask.compute({"label": index, "voxels": voxels, "mean": mean})[0]


def stored(x: da.Array, path: Path, *others: da.Array) -> tuple[da.Array, tuple[int, ...]]:
    """The others are computed with it."""
    codec = zarr.codecs.BloscCodec(cname="lz4", shuffle="shuffle")
    target = zarr.create_array(path, shape=x.shape, chunks=x.chunksize, dtype=x.dtype, compressors=codec)
    _, *values = dask.compute(da.store(x, target, lock=False, compute=False), *others)
    return da.from_zarr(target), tuple(values)


def hollow_balls(shape: list[int], chunk: int) -> da.Array:
    z, y, x = (((da.arange(n, chunks=chunk) % SPACING - SPACING // 2) ** 2).astype(np.uint16) for n in shape)
    squares = z[:, None, None] + y[:, None] + x
    return ((squares > HOLLOW**2) & (squares <= RADIUS**2)) * np.uint16(1000)


@contextlib.contextmanager
def stage(name: str) -> Iterator[None]:
    """The next has arrays of other sizes, so the workers give back the memory that they keep for reuse."""
    start = time.perf_counter()
    yield
    print(f"{name}: {time.perf_counter() - start:.0f} s", flush=True)
    Client.current().run(clo.free_memory)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", nargs="?", type=Path, help="a Zarr array; by default one is made up")
    parser.add_argument("target", nargs="?", type=Path, help="a new folder for the results")
    parser.add_argument("--level", type=float, default=500, help="objects are brighter than this")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--memory-limit", type=parse_bytes, default="1GiB", help="of each worker")
    parser.add_argument("--shape", type=int, nargs=3, default=[2150, 1000, 1000], help="of a made-up volume")
    parser.add_argument("--chunk", type=int, default=160, help="the side of its chunks")
    options = parser.parse_args()
    if options.target and options.target.exists():
        parser.error(f"{options.target} exists already")
    return options


def main() -> None:
    options = parse()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.target or Path(scratch, "results")
        if options.source:
            volume = da.from_zarr(options.source)
        else:
            volume, _ = stored(hollow_balls(options.shape, options.chunk), Path(scratch, "volume.zarr"))
        cluster = LocalCluster(
            n_workers=options.workers, threads_per_worker=1, memory_limit=options.memory_limit,
            host="127.0.0.1", dashboard_address="127.0.0.1:0", local_directory=scratch,
        )  # fmt: skip
        with cluster, Client(cluster) as client:
            table, reports = measure(volume, options.level, folder), client.run(worker_report)
        np.savetxt(
            folder / "objects.csv", np.stack([*table.values()], 1), "%.10g", ",", header=",".join(table)
        )

    limit = options.workers * options.memory_limit
    print(
        f"{format_bytes(volume.nbytes)}, {volume.nbytes / limit:.1f} times the workers' {format_bytes(limit)}"
    )
    print(f"{len(table['label']):,} objects")
    for name, column in list(table.items())[1:] if len(table["label"]) else ():
        print(f"{name}: {column.min():.6g} to {column.max():.6g}")
    for number, report in enumerate(reports.values()):
        print(f"worker {number}: {report}")


if __name__ == "__main__":
    main()
