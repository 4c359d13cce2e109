# The wide checks. Each configuration builds under $(BUILD)/matrix and runs the tests labelled
# `native`, each of which is built by the CMake target of its own name.
CONFIGURATIONS = gcc-O0 gcc-O2 gcc-lto gcc-hardened gcc-asan clang-O0 clang-O2 clang-lto \
                 clang-asan valgrind aarch64 aarch64-64k
.PHONY: matrix wide mutations matrix-googletest

matrix: ## Every compiler, checker and processor, then the wide tests; matrix-NAME runs one
	@failed=; for each in $(CONFIGURATIONS:%=matrix-%) wide; do \
	  echo "== $$each"; $(MAKE) $$each || failed="$$failed $$each"; done; \
	[ -z "$$failed" ] || { echo "Failed:$$failed"; exit 1; }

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

matrix-%: matrix_flags = -O2
matrix-%: matrix_folder = $(BUILD)/matrix/$(@:matrix-%=%)
matrix-gcc-%: matrix_options = $(matrix_gcc)
matrix-clang-%: matrix_options = $(matrix_clang)
matrix-gcc-O0 matrix-clang-O0: matrix_flags = -O0
matrix-gcc-lto: matrix_flags = -O2 -flto=auto
matrix-clang-lto: matrix_flags = -O2 -flto=thin
matrix-clang-lto: matrix_options = $(matrix_clang) -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld
matrix-gcc-hardened: matrix_flags = -O2 -D_FORTIFY_SOURCE=3 -D_GLIBCXX_ASSERTIONS \
                                    -fstack-protector-strong $(matrix_protect_$(shell uname -m))
matrix-gcc-asan matrix-clang-asan: matrix_flags = $(matrix_sanitize)
matrix-clang-asan: matrix_environment = ASAN_OPTIONS=detect_stack_use_after_return=1

matrix-valgrind: matrix_flags = -O1 -g1
matrix-valgrind: matrix_options = $(matrix_gcc) \
  "-DCMAKE_CROSSCOMPILING_EMULATOR=valgrind;-q;--error-exitcode=99"

matrix-aarch64 matrix-aarch64-64k: matrix-googletest
matrix-aarch64 matrix-aarch64-64k: matrix_folder = $(BUILD)/matrix/aarch64
matrix-aarch64 matrix-aarch64-64k: matrix_flags = -O2 $(matrix_protect_aarch64)
# Step 14 insists on finding its HTTP parser, but is not built here.
matrix-aarch64 matrix-aarch64-64k: matrix_options = $(matrix_aarch64) -DHTTP_PARSER=http_parser \
  -DGTest_DIR="$$(realpath "$(matrix_googletest)")/installed/lib/cmake/GTest"
# qemu's usual way of signing return addresses makes every call many times slower.
matrix_qemu = QEMU_CPU=max,pauth-impdef=on
matrix-aarch64: matrix_environment = $(matrix_qemu)
matrix-aarch64-64k: matrix_environment = $(matrix_qemu) QEMU_PAGESIZE=65536

# Debian's GoogleTest is built only for this machine, but its source comes with it.
matrix-googletest:
	$(call setup,course test matrix)
	@cmake -S /usr/src/googletest -B "$(matrix_googletest)" -G Ninja $(matrix_aarch64) \
	  -DBUILD_GMOCK=OFF -DCMAKE_INSTALL_PREFIX="$(matrix_googletest)/installed" >/dev/null
	@cmake --build "$(matrix_googletest)" --target install >/dev/null

.PHONY: $(CONFIGURATIONS:%=matrix-%)
$(CONFIGURATIONS:%=matrix-%):
	$(call setup,course test matrix)
	@cmake -S . -B "$(matrix_folder)" -G Ninja --log-level=WARNING -DWEFT_PYTHON="$(PYTHON)" \
	  -DCMAKE_BUILD_TYPE=None $(matrix_options) \
	  $(foreach language,C CXX ASM,-DCMAKE_$(language)_FLAGS="$(matrix_flags)") >/dev/null
	@cmake --build "$(matrix_folder)" -j $(JOBS) --target \
	  $$(ctest --test-dir "$(matrix_folder)" -N -L native | sed -n 's/^ *Test *#[0-9]*: //p')
	$(matrix_environment) ctest --test-dir "$(matrix_folder)" -j $(JOBS) --output-on-failure \
	  --no-tests=error -L native
