# Each target builds the virtual environment that it needs, and again when pyproject.toml changes.
#
#   make demo  [FILES="a.jpg b.png"]
#   make test  [QUICKER=] [ARGS="-k resize"]
#   make test-slow
#   make test-scipy     [ARGS="--cases 3"]
#   make test-pocl      [SAMPLE=] [ARGS="-k resize"]
#   make test-oclgrind  [SAMPLE=] [ARGS="tests/kernels -k resize"]
#   make bench [ARGS="--rows 1,2,13"]
#   make cliffs [ARGS="sum/uint8"]
#   make costs
#   make programs [ARGS="--only host fusion"]
#   make lint
#   make docs

PYTHON ?= python3
BIN := $(if $(filter Windows_NT,$(OS)),Scripts,bin)
PYTEST := .venv-test/$(BIN)/python -m pytest -n auto --dist worksteal

.PHONY: demo test test-slow test-scipy test-pocl test-oclgrind bench cliffs costs programs lint docs clean

demo: .venv-demo/ready
	.venv-demo/$(BIN)/python examples/demo.py $(FILES)

# Nearly all of a first run goes to building kernels. With QUICKER= it builds every case of the largest products.
test: QUICKER = --thin --no-vectorizer
test: .venv-test/ready
	$(PYTEST) -m 'not slow' $(QUICKER) $(ARGS)

test-slow: .venv-test/ready
	$(PYTEST) -m slow $(ARGS)

# SciPy's own tests of ndimage, from the installed package and without its settings.
test-scipy: .venv-test/ready
	$(PYTEST) -q -c tests/plugins/scipy_suite.ini --noconftest --pyargs scipy.ndimage.tests $(ARGS)

# These two need the system's PoCL and Oclgrind, which are slow, so they run a fixed sample. With SAMPLE=
# they run every case and example. Unless ARGS picks tests, they fail if a path through the kernels never ran.
SHORTER = -m 'not large and not slow and not packaging' $(SAMPLE)

# The tests whose results depend on the compiler or the driver.
COMPILED = tests/devices/test_tour.py tests/kernels tests/ndimage/test_variants.py tests/safety tests/api/elementwise \
	tests/api/test_borrowing.py tests/api/test_host_images.py

test-pocl: SAMPLE = --cases 1 --examples 2
test-pocl: .venv-test/ready
	CLARRAY_OPS_DEVICE=pocl $(PYTEST) --pocl $(SHORTER) $(or $(ARGS),--every-path $(COMPILED))

SIMULATOR = CLARRAY_OPS_DEVICE=oclgrind oclgrind --num-threads 1 --global-mem-size 2147483648
SIMULATED = tests/devices tests/kernels tests/ndimage/test_variants.py \
	--ignore tests/kernels/test_long.py --ignore tests/devices/test_plugins.py

test-oclgrind: SAMPLE = --cases 4 --examples 3
test-oclgrind: .venv-test/ready
	$(SIMULATOR) $(PYTEST) --oclgrind $(SHORTER) $(or $(ARGS),--every-path $(SIMULATED))

# The peers are those in the tests' environment: NumPy, OpenCV, Pillow and any that you install there.
bench: .venv-test/ready
	.venv-test/$(BIN)/python -m benchmarks $(ARGS)

cliffs costs programs: .venv-test/ready
	.venv-test/$(BIN)/python -m benchmarks.$@ $(ARGS)

lint: .venv-lint/ready
	.venv-lint/$(BIN)/ruff check .
	.venv-lint/$(BIN)/ruff format --check .
	.venv-lint/$(BIN)/mypy
	.venv-lint/$(BIN)/lint-imports

# The site's front page is build/site/index.html. A warning, such as for a broken link, is an error.
docs: .venv-lint/ready
	.venv-lint/$(BIN)/python -m sphinx --fail-on-warning --fresh-env --quiet --doctree-dir build/doctrees docs build/site

clean:
	rm -rf .venv-demo .venv-test .venv-lint build dist docs/api

# In the rules below the stem, $*, names both the environment and its dependency group.
VENV_PYTHON = .venv-$*/$(BIN)/python
INSTALL = $(VENV_PYTHON) -m pip install --quiet

define create_environment
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed: name it with PYTHON=")'
	$(PYTHON) -m venv .venv-$*
	$(INSTALL) 'pip>=25.1'
	$(INSTALL) --editable . --group $*
endef

# pyvkfft has no wheels. Where the system lacks OpenCL's headers or its loader, those in Intel's wheels serve.
# That loader finds its own libraries only through an RPATH, which unlike a RUNPATH is inherited.
RPATH = $(if $(filter Linux,$(shell uname)),-Xlinker --disable-new-dtags)
define install_vkfft
	$(INSTALL) --no-deps --target .venv-$*/headers intel-sycl-rt || true
	VKFFT_BACKEND=opencl CPATH="$(abspath .venv-$*/headers/include):$$CPATH" \
		LIBRARY_PATH="$(abspath .venv-$*/lib):$$LIBRARY_PATH" LD_RUN_PATH='$$ORIGIN/../../..' \
		LDFLAGS="$(RPATH) $$LDFLAGS" $(INSTALL) --no-cache-dir --editable '.[fft]' \
		|| echo "pyvkfft did not build, so the tests of FFTs will be skipped."
	rm -rf .venv-$*/headers
endef

.venv-lint/ready: .venv-%/ready: pyproject.toml
	$(create_environment)
	@touch $@

# Where Intel's CPU runtime has no wheels, a driver of the system's serves. With no device at all, the
# package says how to get one, and the next run tries again.
.venv-demo/ready .venv-test/ready: .venv-%/ready: pyproject.toml
	$(create_environment)
	$(INSTALL) --editable '.[cpu]' || echo "Intel's CPU runtime did not install; looking for another OpenCL device."
	$(if $(filter test,$*),$(install_vkfft))
	@$(VENV_PYTHON) -c 'import sys, clarray_ops; sys.exit(not clarray_ops.devices())' \
		|| { $(VENV_PYTHON) -m clarray_ops; exit 1; }
	@touch $@
