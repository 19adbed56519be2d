"""Fourier transforms. Each shape costs a plan, so they share a few."""

from tests.records.record import Record, each, of_kinds

REALS = of_kinds("biuf")

RECORDS = [
    *each("clo.fft.fft clo.fft.ifft", "(m)  (z, 3, 0, 'ortho')"),
    *each("clo.fft.rfft clo.fft.ihfft", "(m)  (m, 4, norm='forward')", dtypes=REALS),
    *each("clo.fft.irfft clo.fft.hfft", "(m, 4)  (z, 4, out=out)"),
    *each("clo.fft.fft2 clo.fft.ifft2 clo.fft.fftn clo.fft.ifftn", "(m)  (z, (3, 4), (0, 1))"),
    *each("clo.fft.rfft2 clo.fft.rfftn", "(m)", dtypes=REALS),
    *each("clo.fft.irfft2 clo.fft.irfftn", "(m, (3, 4), (0, 1))  (square, out=out)"),
    *each("clo.fft.fftshift clo.fft.ifftshift", "(m)  (image, (0, 2))"),
    Record("clo.fft.fftfreq", "(5)  (4, 0.5)", is_operation=False),
    Record("clo.fft.rfftfreq", "(5)  (4, 0.5)", is_operation=False),
]
