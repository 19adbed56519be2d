VARIANTS = {f"matrices/{name}": ("items, teams", "lanes") for name in ("cholesky", "jacobi", "lu")}
SWITCHES = {
    "matrices/": {"COMPLEX": "0 1", "LOOPS": "UNROLLED ROLLED"},
    "matrices/jacobi": {"VECTORS": "0 1"},
    "matrices/lu": {"GIVES": "SOLUTION INVERSE DETERMINANT LOGARITHM"},
}
