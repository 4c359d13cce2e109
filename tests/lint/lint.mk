# Files that git tracks, or would.
tracked = git ls-files -z --cached --others --exclude-standard $(1)
C_FILES = '*.c' '*.cpp' '*.h' '*.hpp'

# These are spliced into other files, so clang-tidy cannot parse them. The tests compile them.
FRAGMENTS = ':!*/exercise/starter.cpp' ':!tests/exercises/answers'

.PHONY: lint format

lint: ## Run clang-format, flake8, mypy, shellcheck and clang-tidy
	$(call prepare,plot course test docs bench lint,-DWEFT_TESTS=ON)
	$(call tracked,$(C_FILES)) | xargs -0 clang-format --dry-run --Werror
	$(call tracked,'*.py' tools/bin/weft steps/practice) | xargs -0 $(PYTHON) -m flake8
	$(PYTHON) -m mypy --cache-dir "$(BUILD)/mypy"
	$(call tracked,'*.sh' .ci/run) | xargs -0 shellcheck
	$(call tracked,'*.c' '*.cpp' $(FRAGMENTS)) | $(PYTHON) tests/lint/tidy.py "$(BUILD)" $(JOBS)

format: ## Format the C and C++ files
	$(call tracked,$(C_FILES)) | xargs -0 clang-format -i
