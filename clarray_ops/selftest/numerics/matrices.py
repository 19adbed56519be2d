"""The stops of small matrices."""

from __future__ import annotations

from typing import Any

import numpy as np

from clarray_ops.selftest.stops import Stop, cpu, gpu

FAR = 2.0**70  # so that elimination needs its extended numbers


def _dominant(x: Any) -> Any:
    """Well conditioned, and definite in either triangle."""
    n = x.shape[-1]
    tilt = 1 + 1j * (np.tri(n, k=-1) - np.tri(n).T) / 4 if x.dtype.kind == "c" else 1
    return x * np.asarray(tilt / (8 * n), x.dtype) + 2 * np.eye(n, dtype=x.dtype)


def _shuffled(x: Any) -> Any:
    """Elimination must exchange its rows."""
    return _dominant(x)[:, ::-1]


def solved(x: Any) -> Any:
    return np.linalg.solve(_shuffled(x), x[..., :2])


def inverted_from_afar(x: Any) -> Any:
    return np.linalg.inv(_shuffled(x) * FAR) * FAR


def determinants(x: Any) -> Any:
    return np.linalg.det(_shuffled(x))


def logarithms(x: Any) -> Any:
    return np.linalg.slogdet(_shuffled(x)).logabsdet


def factors(x: Any) -> Any:
    return np.linalg.cholesky(_dominant(x), upper=True)


def eigenvalues(x: Any) -> Any:
    return np.linalg.eigvalsh(_dominant(x))


def rebuilt(x: Any) -> Any:
    """The signs of the eigenvectors drop out."""
    values, vectors = np.linalg.eigh(_dominant(x), "U")
    return vectors * values[:, None] @ vectors.conj().mT


STOPS: list[Stop] = [
    cpu("linear systems", "lanes", "f4", (19, 3, 3), solved),
    gpu("linear systems", "items", "f4", (19, 3, 3), solved),
    gpu("complex inverses in teams", "teams", "c8", (5, 7, 7), inverted_from_afar, wide=True),
    cpu("inverses", "lanes", "f4", (5, 7, 7), inverted_from_afar, wide=True),
    cpu("complex determinants", "lanes", "c8", (5, 7, 7), logarithms),
    gpu("determinants", "items", "f4", (19, 3, 3), determinants),
    cpu("Cholesky factors", "lanes", "f4", (19, 3, 3), factors),
    gpu("Cholesky factors", "items", "f4", (19, 3, 3), factors),
    gpu("complex Cholesky factors in teams", "teams", "c8", (5, 7, 7), factors, wide=True),
    cpu("eigenvectors", "lanes", "f4", (19, 3, 3), rebuilt),
    gpu("eigenvalues", "items", "f4", (19, 3, 3), eigenvalues),
    gpu("complex eigenvectors in teams", "teams", "c8", (5, 7, 7), rebuilt, wide=True),
]
