"""Grey and binary morphology."""

from __future__ import annotations

from clarray_ops.arguments.common import Ints
from clarray_ops.arguments.ndimage import morphology
from clarray_ops.dispatch.calls import operation_of_windows
from clarray_ops.dispatch.device import on_host
from clarray_ops.dispatch.operands import Data
from clarray_ops.hints import Result
from clarray_ops.ndimage.running import Modes, Output, run


@operation_of_windows
def grey_erosion(
    input: Data, size: Ints | None = None, footprint: Data | None = None, structure: Data | None = None,
    output: Output = None, mode: Modes = "reflect", cval: float = 0.0, origin: Ints = 0, *,
    axes: Ints | None = None,
) -> Result:  # fmt: skip
    """The least of each window, less the `structure`.

    >>> clo.ndimage.grey_erosion(clo.asarray([2, 8, 0, 4, 1, 9]), footprint=[1, 0, 1])
    Array([2, 0, 4, 0, 4, 1])
    """
    return run(
        morphology.grey_erosion, input, size, footprint, structure, output, mode, cval, origin, axes=axes
    )


@operation_of_windows
def grey_dilation(
    input: Data, size: Ints | None = None, footprint: Data | None = None, structure: Data | None = None,
    output: Output = None, mode: Modes = "reflect", cval: float = 0.0, origin: Ints = 0, *,
    axes: Ints | None = None,
) -> Result:  # fmt: skip
    """The greatest of each mirrored window, plus the `structure`.

    >>> clo.ndimage.grey_dilation(clo.asarray([2, 8, 0, 4, 1, 9]), structure=[0, 2, 0])
    Array([ 8, 10,  8,  6,  9, 11])
    """
    return run(
        morphology.grey_dilation, input, size, footprint, structure, output, mode, cval, origin, axes=axes
    )


@operation_of_windows
def grey_opening(
    input: Data, size: Ints | None = None, footprint: Data | None = None, structure: Data | None = None,
    output: Output = None, mode: Modes = "reflect", cval: float = 0.0, origin: Ints = 0, *,
    axes: Ints | None = None,
) -> Result:  # fmt: skip
    """An erosion and then a dilation, which removes peaks that the footprint does not fit.

    >>> clo.ndimage.grey_opening(clo.asarray([2, 8, 0, 4, 1, 9]), 2)
    Array([2, 2, 0, 1, 1, 1])
    """
    return run(
        morphology.grey_opening, input, size, footprint, structure, output, mode, cval, origin, axes=axes
    )


@operation_of_windows
def grey_closing(
    input: Data, size: Ints | None = None, footprint: Data | None = None, structure: Data | None = None,
    output: Output = None, mode: Modes = "reflect", cval: float = 0.0, origin: Ints = 0, *,
    axes: Ints | None = None,
) -> Result:  # fmt: skip
    """A dilation and then an erosion, which fills such valleys.

    >>> clo.ndimage.grey_closing(clo.asarray([2, 8, 0, 4, 1, 9]), 2)
    Array([8, 8, 4, 4, 4, 9])
    """
    return run(
        morphology.grey_closing, input, size, footprint, structure, output, mode, cval, origin, axes=axes
    )


@operation_of_windows
def morphological_gradient(
    input: Data, size: Ints | None = None, footprint: Data | None = None, structure: Data | None = None,
    output: Output = None, mode: Modes = "reflect", cval: float = 0.0, origin: Ints = 0, *,
    axes: Ints | None = None,
) -> Result:  # fmt: skip
    """The dilation less the erosion.

    >>> clo.ndimage.morphological_gradient(clo.asarray([2, 8, 0, 4, 1, 9]), 3)
    Array([6, 8, 8, 4, 8, 8])
    """
    return run(
        morphology.morphological_gradient,
        input,
        size,
        footprint,
        structure,
        output,
        mode,
        cval,
        origin,
        axes=axes,
    )


@operation_of_windows
def morphological_laplace(
    input: Data, size: Ints | None = None, footprint: Data | None = None, structure: Data | None = None,
    output: Output = None, mode: Modes = "reflect", cval: float = 0.0, origin: Ints = 0, *,
    axes: Ints | None = None,
) -> Result:  # fmt: skip
    """The dilation plus the erosion, less twice the input.

    >>> clo.ndimage.morphological_laplace(clo.asarray([2, 8, 0, 4, 1, 9]), 3)
    Array([ 6, -8,  8, -4,  8, -8])
    """
    return run(
        morphology.morphological_laplace,
        input,
        size,
        footprint,
        structure,
        output,
        mode,
        cval,
        origin,
        axes=axes,
    )


@operation_of_windows
def white_tophat(
    input: Data, size: Ints | None = None, footprint: Data | None = None, structure: Data | None = None,
    output: Output = None, mode: Modes = "reflect", cval: float = 0.0, origin: Ints = 0, *,
    axes: Ints | None = None,
) -> Result:  # fmt: skip
    """The input less its opening: the small bright details, without the background.

    >>> clo.ndimage.white_tophat(clo.asarray([2, 8, 0, 4, 1, 9]), 2)
    Array([0, 6, 0, 3, 0, 8])
    """
    return run(
        morphology.white_tophat, input, size, footprint, structure, output, mode, cval, origin, axes=axes
    )


@operation_of_windows
def black_tophat(
    input: Data, size: Ints | None = None, footprint: Data | None = None, structure: Data | None = None,
    output: Output = None, mode: Modes = "reflect", cval: float = 0.0, origin: Ints = 0, *,
    axes: Ints | None = None,
) -> Result:  # fmt: skip
    """The closing less the input: the small dark details.

    >>> clo.ndimage.black_tophat(clo.asarray([2, 8, 0, 4, 1, 9]), 2)
    Array([6, 0, 4, 0, 3, 0])
    """
    return run(
        morphology.black_tophat, input, size, footprint, structure, output, mode, cval, origin, axes=axes
    )


@operation_of_windows
def binary_erosion(
    input: Data, structure: Data | None = None, iterations: int = 1, mask: Data | None = None,
    output: Output = None, border_value: int = 0, origin: Ints = 0, brute_force: bool = False, *,
    axes: Ints | None = None,
) -> Result:  # fmt: skip
    """Where the structure fits inside the elements that are not 0.

    Only those in `mask` change. With `iterations` below 1 it goes on until none does, and waits to see that.
    `brute_force` makes no difference.

    >>> clo.ndimage.binary_erosion(clo.asarray([0, 1, 1, 1, 0, 1, 0])).astype(int)
    Array([0, 0, 1, 0, 0, 0, 0])
    """
    structure = on_host("ndimage.binary_erosion", structure)
    return run(
        morphology.binary_erosion,
        input,
        structure,
        iterations,
        mask,
        output,
        border_value,
        origin,
        brute_force,
        axes=axes,
    )


@operation_of_windows
def binary_dilation(
    input: Data, structure: Data | None = None, iterations: int = 1, mask: Data | None = None,
    output: Output = None, border_value: int = 0, origin: Ints = 0, brute_force: bool = False, *,
    axes: Ints | None = None,
) -> Result:  # fmt: skip
    """Where the mirrored structure meets an element that is not 0. See `binary_erosion`.

    >>> clo.ndimage.binary_dilation(clo.asarray([0, 0, 0, 1, 0, 0, 0]), iterations=2).astype(int)
    Array([0, 1, 1, 1, 1, 1, 0])
    """
    structure = on_host("ndimage.binary_dilation", structure)
    return run(
        morphology.binary_dilation,
        input,
        structure,
        iterations,
        mask,
        output,
        border_value,
        origin,
        brute_force,
        axes=axes,
    )


@operation_of_windows
def binary_opening(
    input: Data, structure: Data | None = None, iterations: int = 1, output: Output = None, origin: Ints = 0,
    mask: Data | None = None, border_value: int = 0, brute_force: bool = False, *, axes: Ints | None = None,
) -> Result:  # fmt: skip
    """Erosions and then as many dilations.

    >>> clo.ndimage.binary_opening(clo.asarray([0, 1, 1, 1, 0, 1, 0])).astype(int)
    Array([0, 1, 1, 1, 0, 0, 0])
    """
    structure = on_host("ndimage.binary_opening", structure)
    return run(
        morphology.binary_opening,
        input,
        structure,
        iterations,
        output,
        origin,
        mask,
        border_value,
        brute_force,
        axes=axes,
    )


@operation_of_windows
def binary_closing(
    input: Data, structure: Data | None = None, iterations: int = 1, output: Output = None, origin: Ints = 0,
    mask: Data | None = None, border_value: int = 0, brute_force: bool = False, *, axes: Ints | None = None,
) -> Result:  # fmt: skip
    """Dilations and then as many erosions.

    >>> clo.ndimage.binary_closing(clo.asarray([0, 1, 1, 1, 0, 1, 0])).astype(int)
    Array([0, 1, 1, 1, 1, 1, 0])
    """
    structure = on_host("ndimage.binary_closing", structure)
    return run(
        morphology.binary_closing,
        input,
        structure,
        iterations,
        output,
        origin,
        mask,
        border_value,
        brute_force,
        axes=axes,
    )


@operation_of_windows
def binary_hit_or_miss(
    input: Data, structure1: Data | None = None, structure2: Data | None = None, output: Output = None,
    origin1: Ints = 0, origin2: Ints | None = None, *, axes: Ints | None = None,
) -> Result:  # fmt: skip
    """Where `structure1` fits the foreground and `structure2`, by default its complement, the background.

    >>> clo.ndimage.binary_hit_or_miss(clo.asarray([0, 1, 1, 1, 0, 1, 0]), [0, 1, 0]).astype(int)
    Array([0, 0, 0, 0, 0, 1, 0])
    """
    return run(
        morphology.binary_hit_or_miss, input, structure1, structure2, output, origin1, origin2, axes=axes
    )


@operation_of_windows
def binary_propagation(
    input: Data, structure: Data | None = None, mask: Data | None = None, output: Output = None,
    border_value: int = 0, origin: Ints = 0, *, axes: Ints | None = None,
) -> Result:  # fmt: skip
    """Dilations within the mask, until nothing changes.

    >>> seeds = clo.asarray([0, 1, 0, 0, 0, 0])
    >>> clo.ndimage.binary_propagation(seeds, mask=[1, 1, 1, 0, 1, 1]).astype(int)
    Array([1, 1, 1, 0, 0, 0])
    """
    structure = on_host("ndimage.binary_propagation", structure)
    return run(morphology.binary_propagation, input, structure, mask, output, border_value, origin, axes=axes)


@operation_of_windows
def binary_fill_holes(
    input: Data, structure: Data | None = None, output: Output = None, origin: Ints = 0, *,
    axes: Ints | None = None,
) -> Result:  # fmt: skip
    """The foreground, and the background that cannot be reached from outside the array.

    >>> clo.ndimage.binary_fill_holes(clo.asarray([0, 1, 0, 0, 1, 0])).astype(int)
    Array([0, 1, 1, 1, 1, 0])
    """
    structure = on_host("ndimage.binary_fill_holes", structure)
    return run(morphology.binary_fill_holes, input, structure, output, origin, axes=axes)
