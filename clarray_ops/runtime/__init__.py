"""The only user of OpenCL's contexts, programs, buffers and events."""
