# A thin front for CMake and CTest. `make help` lists the targets.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc 2>/dev/null || echo 1)
PYTHON := $(shell sh tools/setup/python.sh)
WEFT = $(PYTHON) tools/bin/weft
MAKEFLAGS += --no-print-directory

# $(call once,NAME,COMMAND): runs it unless it has succeeded since the packages last changed.
once = @stamp="$(BUILD)/ready/$(strip $(1) $(subst /,_,$(PYTHON)))"; \
	[ "$$stamp" -nt tools/setup/packages.txt ] && [ ! /var/lib/dpkg/status -nt "$$stamp" ] || \
	{ $(2) && mkdir -p "$(BUILD)/ready" && touch "$$stamp"; }

# $(call setup,GROUPS [--optional GROUPS]): finds or installs those of tools/setup/packages.txt.
setup = $(call once,setup $(1),PYTHON="$(PYTHON)" sh tools/setup/setup.sh build $(1) && \
	rm -f "$(BUILD)"/ready/configure*)

# $(call prepare,GROUPS[,CMAKE OPTIONS]): the same, then configures, unless the last configure was
# just like it. Ninja sees to changes in the CMake files.
define prepare
$(call setup,$(1))
$(call once,configure $(2),rm -f "$(BUILD)"/ready/configure*; \
	cmake -S . -B "$(BUILD)" -G Ninja --log-level=WARNING -DWEFT_PYTHON="$(PYTHON)" \
	$$([ -f "$(BUILD)/CMakeCache.txt" ] || echo -DWEFT_TESTS=OFF) $(2) >/dev/null)
endef

# $(call compile,CMAKE TARGETS)
compile = @cmake --build "$(BUILD)" -j $(JOBS) --target $(1)

.PHONY: help demo library clean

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

clean: ## Remove everything that was built
	rm -rf "$(BUILD)"

include $(wildcard steps/*.mk docs/*.mk tools/*/*.mk tests/*.mk tests/*/*.mk)
