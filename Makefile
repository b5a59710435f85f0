# The everyday commands. CMake and Ninja do the work.

BUILD ?= build
PREFIX ?= /usr/local
CMAKE_FLAGS ?=

.PHONY: all setup setup-test configure demo test lint format install deb clean

all: configure
	@cmake --build $(BUILD)

setup:
	@scripts/setup

setup-test:
	@scripts/setup --test

configure: setup
	@cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING $(CMAKE_FLAGS)

demo: configure
	@cmake --build $(BUILD) --target perfcast
	$(BUILD)/perfcast predict examples/demo.c

test: setup-test all
	@ctest --test-dir $(BUILD) --output-on-failure --no-tests=error --parallel $$(nproc)

lint: configure
	@scripts/setup --lint
	@scripts/lint $(BUILD)
	@scripts/lint-python $(BUILD)
	@scripts/lint-javascript
	@luacheck --quiet --std luajit --globals vim -- editors/neovim tests/editors

format:
	@scripts/lint --format

# A build that is there is not configured again, so that `sudo make install` leaves it to its owner.
# zsh and dash do not expand the tilde in PREFIX=~/.local.
install: $(if $(CMAKE_FLAGS),configure,$(if $(wildcard $(BUILD)/build.ninja),,configure))
	@cmake --build $(BUILD) --target product
	@cmake --install $(BUILD) --prefix "$(patsubst ~/%,$(HOME)/%,$(PREFIX))"

deb: configure
	@scripts/setup --deb
	@cmake --build $(BUILD) --target product
	@cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)

clean:
	rm -rf $(BUILD)
