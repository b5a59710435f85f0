# The everyday commands. CMake and Ninja do the work.

BUILD ?= build
PREFIX ?= /usr/local
CMAKE_FLAGS ?=

.PHONY: all setup configure demo test lint format install clean

all: configure
	@cmake --build $(BUILD)

setup:
	@scripts/setup

configure: setup
	@cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING $(CMAKE_FLAGS)

demo: configure
	@cmake --build $(BUILD) --target perfcast
	$(BUILD)/perfcast predict examples/demo.c

test: all
	@scripts/setup --test
	@ctest --test-dir $(BUILD) --output-on-failure --no-tests=error --parallel $$(nproc)

lint: configure
	@scripts/setup --lint
	@scripts/lint $(BUILD)
	@scripts/lint-python $(BUILD)
	@scripts/lint-javascript $(BUILD)

format:
	@scripts/lint --format

install: configure
	@cmake --build $(BUILD) --target perfcast
	@cmake --install $(BUILD) --prefix "$(PREFIX)"

clean:
	rm -rf $(BUILD)
