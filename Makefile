# A thin front for CMake and CTest. `make help` lists the targets.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
PYTHON ?= /usr/bin/python3
WEFT = $(PYTHON) tools/bin/weft
MAKEFLAGS += --no-print-directory

# $(call prepare,PACKAGE GROUPS[,CMAKE OPTIONS]): install what is missing, then configure.
define prepare
@sh tools/setup/setup.sh build $(1)
@cmake -S . -B "$(BUILD)" -G Ninja --log-level=WARNING -DWEFT_PYTHON="$(PYTHON)" \
	$(if $(wildcard $(BUILD)/CMakeCache.txt),,-DWEFT_TESTS=OFF) $(2) >/dev/null
endef

# $(call compile,CMAKE TARGETS)
compile = @cmake --build "$(BUILD)" -j $(JOBS) --target $(1)

.PHONY: help library demo test install package clean

help: ## This list
	@grep -h '^[^#[:space:]].*## \|^## ' $(MAKEFILE_LIST) | sed 's/^## \([^ ]*\) */\1:## /' | \
	  awk -F ':.*## ' '{ printf "  make %-16s %s\n", $$1, $$2 }'

demo: ## Set up, build, trace an echo server, and draw build/demo/timeline.png
	$(call prepare,plot)
	$(call compile,demo)
	@mkdir -p "$(BUILD)/demo"
	WEFT_TRACE="$(BUILD)/demo/echo.trace" "$(BUILD)/steps/demo/demo"
	$(WEFT) plot "$(BUILD)/demo/echo.trace" -o "$(BUILD)/demo/timeline.png" --axis time \
		--title "An echo server: each request goes from epoll to its thread and back"
	@echo "Open $(BUILD)/demo/timeline.png. Then start the course: steps/README.md"

library: ## Build the static and shared libraries
	$(call prepare)
	$(call compile,weft weft_shared)

test: ## Set up, build, and run every test
	$(call prepare,plot course test,-DWEFT_TESTS=ON)
	$(call compile,all)
	ctest --test-dir "$(BUILD)" -j $(JOBS) --output-on-failure --no-tests=error -LE wide

install: ## Install the libraries, headers and `weft` under PREFIX
	$(call prepare,plot)
	$(call compile,installable)
	cmake --install "$(BUILD)" --prefix "$(PREFIX)"

package: ## Write a .deb and a tarball to build/packages/
	$(call prepare,package)
	$(call compile,installable)
	cd "$(BUILD)" && cpack

clean: ## Remove everything that was built
	rm -rf "$(BUILD)"

include $(wildcard steps/*.mk tests/*/*.mk)
