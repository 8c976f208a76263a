# The Python package. The Makefile includes this.
#
#   make check-python   checks its types, installs it in each way, and runs its tests
#   make bench-python [BENCH_FLAGS=BULLETS]  times it against numpy, copy.deepcopy and pickle
PYTHON_HEADERS = -isystem $(shell $(PYTHON) -c "import sysconfig; print(sysconfig.get_path('include'))")

.PHONY: check-python bench-python python-packages
python-packages:
	@sh src/packaging/packages install build pip

check-python: python-packages dist
	@$(PYTHON) -m flake8 --max-line-length 100 setup.py src/python/prefab/*.py* tests/python/*.py
	@$(PYTHON) -m mypy --strict --ignore-missing-imports --no-error-summary \
		--cache-dir $(BUILD)/mypy setup.py src/python/prefab tests/python/bench.py
	@WARNINGS=$(call quote,$(WARNINGS) $(PYTHON_HEADERS) $(if $(filter 1,$(WERROR)),-Werror)) \
		sh tests/python/install check $(BUILD)/venvs $(BUILD)/prefab-$(VERSION).tar.gz

bench-python: python-packages
	@sh tests/python/install bench $(BUILD)/venvs $(BENCH_FLAGS)
