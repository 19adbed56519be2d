"""What the tests know of each family of kernels. A module here may have three tables.

VARIANTS  For each kernel, its variants on a GPU and on a CPU.
SWITCHES  The macros that pick code, and their values: "-" for undefined, and "*" for any that is not listed.
          A key is a kernel, or the start of the names of several, of which any may take the path.
SMALL     Tuning numbers with which a few thousand elements cross every boundary.
"""

import importlib
import pkgutil


def joined(table):
    modules = [importlib.import_module(f"{__name__}.{one.name}") for one in pkgutil.iter_modules(__path__)]
    return {key: value for module in modules for key, value in getattr(module, table, {}).items()}
