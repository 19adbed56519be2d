"""Common calls of other libraries on a grey image `x`. Run as a module, it prints how each one ends."""

import io
import json
import traceback
import warnings

import numpy as np
import pandas as pd
import scipy
import skimage
import xarray as xr
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from numpy.lib.stride_tricks import as_strided
from skimage import filters, measure, morphology, segmentation
from sklearn import preprocessing

import clarray_ops as clo
from tests.api.functions.twins import lines

NAMES = {
    "pd": pd, "scipy": scipy, "ndi": scipy.ndimage, "as_strided": as_strided, "preprocessing": preprocessing,
    **{name: getattr(skimage, name) for name in ("color", "draw", "exposure", "feature", "restoration")},
    **{name: getattr(skimage, name) for name in ("transform", "util")},
}  # fmt: skip
DISK = morphology.disk(2)


def mask(x):
    return x > 110


def labels(x):
    return (x // 64).astype("i4")


def real(x):
    return x / 255


def labelled(x):
    return xr.DataArray(x, dims=("y", "x"))


def put(target, index, value):
    target[index] = value
    return target


def drawn(method, *args, **keywords):
    figure = Figure(figsize=(1, 1))
    getattr(figure.add_axes((0, 0, 1, 1)), method)(*args, **keywords)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.array(canvas.buffer_rgba())


def saved(x):
    file = io.BytesIO()
    np.save(file, x)
    return np.load(io.BytesIO(file.getvalue()))


def count_coins(x):
    objects = morphology.remove_small_objects(
        morphology.closing(x > filters.threshold_otsu(x), DISK), max_size=9
    )
    return measure.label(segmentation.clear_border(objects)).max()


# These only read, and must work.
READING = lines("""
    ndi.gaussian_filter(x, 1)
    ndi.median_filter(x, 3)
    ndi.sobel(real(x))
    ndi.zoom(x, 1.5, order=1)
    ndi.rotate(real(x), 30)
    ndi.label(mask(x))[0]
    ndi.binary_fill_holes(mask(x))
    ndi.binary_erosion(mask(x), iterations=2)
    ndi.distance_transform_edt(mask(x))
    ndi.center_of_mass(real(x))
    ndi.sum_labels(x, labels(x), [1, 2])
    scipy.signal.convolve2d(real(x), DISK)
    scipy.signal.savgol_filter(real(x), 5, 2)
    scipy.linalg.svdvals(real(x))
    scipy.linalg.solve(real(x)[:9, :9], real(x)[0, :9], overwrite_a=True)
    scipy.linalg.circulant(x[0])
    scipy.linalg.circulant(x[:2, :9])
    scipy.stats.rankdata(x[0])
    scipy.stats.zscore(real(x))
    scipy.special.erf(real(x))
    scipy.spatial.distance.cdist(real(x), real(x))
    scipy.interpolate.interp1d(np.arange(48), real(x)[0])([1.5, 7.25])
    scipy.sparse.csr_array(x).toarray()
    filters.threshold_otsu(x)
    filters.gaussian(x, 1)
    transform.resize(x, (20, 30))
    measure.label(mask(x))
    measure.block_reduce(x[4:14, 6:12], 2, np.mean)
    util.view_as_blocks(x[:, :8], (2, 2))
    pd.DataFrame(x).describe()
    pd.Series(x[0]).rolling(3).mean()
    pd.DataFrame({"a": labels(x)[0], "b": real(x)[1]}).groupby("a").sum()
    put(pd.DataFrame(x).copy(), 0, 7)
    labelled(x).values
    labelled(x).mean("y")
    labelled(x).isel(y=[1, 5], x=[2, 3, 4])
    labelled(x).to_dataframe(name="v")
    labelled(real(x)).interp(x=[0.5, 3.25])
    labelled(x).as_numpy()
    drawn("imshow", x)
    drawn("plot", x[:, :3])
    drawn("hist", x[:, :3])
    drawn("boxplot", real(x)[:, :3])
    drawn("violinplot", real(x)[:, :3])
    drawn("scatter", x[0], x[1], c=x[2])
    drawn("contourf", real(x))
    drawn("pcolormesh", x)
    drawn("bar", np.arange(48), x[0])
    drawn("errorbar", np.arange(48), real(x)[0], real(x)[1])
    preprocessing.StandardScaler().fit_transform(real(x))
    preprocessing.normalize(real(x))
    saved(x)
    as_strided(y := x[2:-2, ::-2], (3, 3, 3), y.strides + y.strides[:1])
    np.random.default_rng(0).permutation(x[0])
    np.random.default_rng(0).permutation(x)
""")

# These write to their argument, or to an array like it, or want an ndarray. They may raise.
OTHERS = lines("""
    count_coins(x)
    morphology.dilation(x)
    morphology.erosion(x, DISK)
    morphology.opening(mask(x))
    morphology.white_tophat(x, DISK)
    morphology.remove_small_objects(mask(x), max_size=9)
    morphology.remove_small_holes(mask(x), max_size=9)
    morphology.skeletonize(mask(x))
    morphology.reconstruction(x // 2, x)
    morphology.flood_fill(x, (0, 0), 255, tolerance=30, in_place=True)
    morphology.local_maxima(x)
    morphology.area_opening(x, 9)
    filters.sobel(x)
    filters.median(x, DISK)
    filters.rank.mean(x, DISK)
    filters.unsharp_mask(x)
    filters.threshold_local(x, 5)
    filters.gaussian(y := real(x), 1, out=y), y
    feature.canny(real(x))
    feature.peak_local_max(x, 3)
    exposure.equalize_hist(x)
    exposure.rescale_intensity(x)
    exposure.adjust_gamma(x, 2)
    color.gray2rgb(x)
    color.rgb2hsv(np.stack([x, x[::-1], x // 2], -1))
    color.label2rgb(labels(x))
    restoration.denoise_tv_chambolle(real(x))
    segmentation.clear_border(mask(x))
    segmentation.find_boundaries(labels(x))
    segmentation.expand_labels(labels(x), 2)
    segmentation.relabel_sequential(labels(x) * 3)[0]
    segmentation.watershed(x, labels(x) * (x % 16 == 0))
    measure.regionprops_table(labels(x), x, ["area", "intensity_mean"])["intensity_mean"]
    measure.block_reduce(x, 2, np.max)
    transform.rotate(x, 30)
    transform.integral_image(x)
    util.img_as_float(x)
    util.invert(x)
    put(util.view_as_blocks(x, (2, 2)), 0, 0)
    put(util.crop(x, 2), 0, 0)
    draw.set_color(x, draw.disk((9, 9), 4), 0)
    ndi.gaussian_filter(x, 1, output=x)
    ndi.maximum_filter(x, 3, output=np.empty_like(x))
    ndi.label(mask(x), output=(y := labels(x))), y
    ndi.shift(x, 1, output=x)
    scipy.fft.fft2(real(x), overwrite_x=True)
    scipy.signal.fftconvolve(real(x), real(x)[:3, :3])
    scipy.signal.detrend(real(x))
    scipy.special.expit(y := real(x), out=y), y
    put(labelled(x).values, 1, 0)
    put(labelled(x).to_numpy(), 1, 0)
    put(labelled(x), ([0, 2], [1, 3]), 0)
    put(labelled(x), (slice(3), [1, 3]), [7, 8])
    put(labelled(x), {"y": labelled(x)[0, :3] % 9, "x": labelled(x)[1, :3] % 9}, 0)
    labelled(x).isel(y=labelled(x).argmax("y"))
    labelled(real(x)).where(labelled(x) > 99).interpolate_na("x")
    put(pd.Series(x[0], copy=False), 3, 0)
    put(pd.DataFrame(x, copy=False).iloc, (0, 0), 0) and None
    put(np.asarray(x), 0, 0)
    put(np.ma.masked_less(x, 9, copy=False), 0, 0)
    put(as_strided(x, (4,), (2,)), 0, 0)
    np.add.at(np.asarray(x), 0, 1)
    np.random.default_rng(0).shuffle(x)
    np.random.default_rng(0).shuffle(x[0])
    np.random.default_rng(0).shuffle(x, axis=1)
    np.random.RandomState(0).shuffle(x)
    np.random.default_rng(0).permuted(x, axis=1, out=x)
    np.random.default_rng(0).random(out=(y := real(x))), y
""")


def values_of(line, x):
    """What the call gives, and then what it leaves in `x`."""
    result = eval(line, {**globals(), **NAMES, "x": x})
    return [np.array(part) for part in (*(result if isinstance(result, tuple) else [result]), x)]


def ending(line, image):
    expected, x = values_of(line, image.copy()), clo.asarray(image)
    try:
        found = values_of(line, x)
    except Exception as error:
        source = traceback.extract_tb(error.__traceback__)[-1].filename
        if source.startswith(clo.__path__[0]) and ".get()" not in str(error):
            return f"our error names no cure: {error!r}"
        return "error" if np.array_equal(x.get(), image) else f"x has changed, and then {error!r}"
    pairs = zip(found, expected, strict=True)
    are_same = (
        a.shape == b.shape and (b.dtype == object or np.allclose(a, b, equal_nan=True)) for a, b in pairs
    )
    return "right" if all(are_same) else "wrong"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    coins = np.ascontiguousarray(skimage.data.coins()[16:176:4, 16:208:4])
    print(json.dumps({line: ending(line, coins) for line in READING + OTHERS}))
