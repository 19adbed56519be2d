"""Stand-ins for devices that are not at hand."""

from types import SimpleNamespace

import pyopencl as cl


class MockDevice:
    """A Mali, unless told otherwise. Like a driver, it refuses the queries that it does not know."""

    def __init__(self, **answers):
        self.name, self.driver_version, self.extensions = "Mali-G610 r0p0", "3.0", ""
        self.platform = SimpleNamespace(
            name="ARM Platform", vendor="ARM", version="OpenCL 3.0", get_info=lambda query: ""
        )
        self.type, self.max_compute_units, self.local_mem_size = cl.device_type.GPU, 4, 2**15
        self.max_work_group_size, self.max_work_item_sizes = 1024, [1024] * 3
        self.max_parameter_size = 1024
        self.profile, self.single_fp_config = "FULL_PROFILE", cl.device_fp_config.DENORM
        self.available = self.compiler_available = self.endian_little = True
        vars(self).update(answers)

    def __getattr__(self, query):
        raise cl.LogicError(f"clGetDeviceInfo failed: {query}")
