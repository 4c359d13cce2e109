# The wide checks. Each configuration builds under $(BUILD)/matrix and runs the tests labelled
# `native`, each of which is built by the CMake target of its own name.
BUILDS = gcc-asan aarch64 gcc-hardened clang-lto clang-asan valgrind clang-O0
CONFIGURATIONS = $(BUILDS) aarch64-64k
# Each of these is part of one of those. They help to narrow a failure down.
PLAIN = gcc-O0 gcc-O2 gcc-lto clang-O2
.PHONY: matrix configurations matrix-programs wide mutations matrix-googletest \
  $(foreach verb,matrix programs,$(addprefix $(verb)-,$(CONFIGURATIONS) $(PLAIN)))

matrix: ## Every compiler, checker and processor, then the wide tests; matrix-NAME runs one
	@$(MAKE) -k configurations wide

configurations: matrix-programs
	@$(MAKE) -k $(BUILDS:%=--assume-old=programs-%) $(CONFIGURATIONS:%=matrix-%)

# Two at a time, since each has only a few files, and would leave cores idle at its end.
matrix-programs:
	$(call setup,test matrix)
	@$(MAKE) -j 2 --output-sync $(BUILDS:%=programs-%)

wide: ## The slow tests: a million threads, the soak, memory checkers, mutations
	$(call prepare_tests,matrix test-browser)
	$(call compile,all mutations)
	$(CTEST) -L wide

mutations: ## Take out each protection in turn, and see its test fail
	$(call prepare_tests,matrix)
	$(call compile,mutations)
	$(CTEST) --verbose -R '^mutations$$'

matrix_gcc = -DCMAKE_C_COMPILER=gcc -DCMAKE_CXX_COMPILER=g++
matrix_clang = -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++
matrix_aarch64 = --toolchain "$(CURDIR)/tests/matrix/aarch64.cmake"
matrix_sanitize = -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
matrix_protect_x86_64 = -fcf-protection
matrix_protect_aarch64 = -mbranch-protection=standard
matrix_googletest = $(BUILD)/matrix/googletest

programs-%: matrix_flags = -O2
programs-%: matrix_options = $(matrix_gcc)
programs-clang-%: matrix_options = $(matrix_clang)
programs-gcc-O0 programs-clang-O0: matrix_flags = -O0
programs-gcc-lto: matrix_flags = -O2 -flto=auto
programs-clang-lto: matrix_flags = -O2 -flto=thin
programs-clang-lto: matrix_options = $(matrix_clang) -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld
programs-gcc-hardened: matrix_flags = -O2 -flto=auto -D_FORTIFY_SOURCE=3 -D_GLIBCXX_ASSERTIONS \
  -fstack-protector-strong $(matrix_protect_$(shell uname -m))

# Optimising the tests under a checker takes three times as long, and hides accesses from it.
programs-gcc-asan programs-clang-asan: matrix_flags = $(matrix_sanitize)
programs-gcc-asan programs-clang-asan: matrix_test_flags = -O0
matrix-clang-asan: matrix_environment = ASAN_OPTIONS=detect_stack_use_after_return=1
programs-valgrind: matrix_flags = -O0 -g1
programs-valgrind: matrix_options = $(matrix_gcc) \
  "-DCMAKE_CROSSCOMPILING_EMULATOR=valgrind;-q;--error-exitcode=99"

programs-aarch64: matrix-googletest
programs-aarch64: matrix_flags = -O2 $(matrix_protect_aarch64)
# Step 14 insists on finding its HTTP parser, but is not built here.
programs-aarch64: matrix_options = $(matrix_aarch64) -DHTTP_PARSER=http_parser \
  -DGTest_DIR="$$(realpath "$(matrix_googletest)")/installed/lib/cmake/GTest"
programs-aarch64-64k: programs-aarch64
# qemu's usual way of signing return addresses makes every call many times slower.
matrix_qemu = QEMU_CPU=max,pauth-impdef=on
matrix-aarch64: matrix_environment = $(matrix_qemu)
matrix-aarch64-64k: matrix_environment = $(matrix_qemu) QEMU_PAGESIZE=65536

# Debian's GoogleTest is built only for this machine, but its source comes with it.
matrix-googletest:
	$(call setup,test matrix)
	@cmake -S /usr/src/googletest -B "$(matrix_googletest)" -G Ninja $(matrix_aarch64) \
	  -DBUILD_GMOCK=OFF -DCMAKE_INSTALL_PREFIX="$(matrix_googletest)/installed" >/dev/null
	@cmake --build "$(matrix_googletest)" --target install >/dev/null

matrix_folder = $(BUILD)/matrix/$(*:%-64k=%)

$(addprefix programs-,$(BUILDS) $(PLAIN)): programs-%:
	$(call setup,test matrix)
	@cmake -S . -B "$(matrix_folder)" -G Ninja --log-level=WARNING -DWEFT_PYTHON="$(PYTHON)" \
	  -DCMAKE_BUILD_TYPE=None $(matrix_options) -DWEFT_TEST_OPTIONS="$(matrix_test_flags)" \
	  $(foreach language,C CXX ASM,-DCMAKE_$(language)_FLAGS="$(matrix_flags)") >/dev/null
	@cmake --build "$(matrix_folder)" -j $(JOBS) --target \
	  $$(ctest --test-dir "$(matrix_folder)" -N -L native | sed -n 's/^ *Test *#[0-9]*: //p')

$(addprefix matrix-,$(CONFIGURATIONS) $(PLAIN)): matrix-%: programs-%
	$(matrix_environment) ctest --test-dir "$(matrix_folder)" -j $(JOBS) --output-on-failure \
	  --no-tests=error -L native
