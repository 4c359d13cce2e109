# Files that git tracks, or would.
tracked = git ls-files -z --cached --others --exclude-standard $(1)
C_FILES = '*.c' '*.cpp' '*.h' '*.hpp'

# These are spliced into other files, so clang-tidy cannot parse them. The tests compile them.
FRAGMENTS = ':!*/exercise/starter.c*' ':!*/exercise/solution.cpp' ':!tests/exercises/answers'

# A Node.js that is not Debian's own does not look where Debian keeps eslint's modules.
ESLINT = env NODE_PATH=/usr/share/nodejs eslint --format unix --no-eslintrc \
         --config tools/lint/eslint.json

.PHONY: lint format

lint: ## Run clang-format, flake8, mypy, eslint, shellcheck and clang-tidy
	$(call prepare_tests,lint)
	$(call tracked,$(C_FILES)) | xargs -0 clang-format --dry-run --Werror
	$(call tracked,'*.py' tools/bin/weft steps/practice) | xargs -0 $(PYTHON) -m flake8
	$(PYTHON) -m mypy --cache-dir "$(BUILD)/mypy"
	$(call tracked,'*.js') | xargs -0 $(ESLINT)
	$(call tracked,'*.sh' .ci/run) | xargs -0 shellcheck
	$(call tracked,'*.c' '*.cpp' $(FRAGMENTS)) | $(PYTHON) tools/lint/tidy.py "$(BUILD)" $(JOBS)

format: ## Format the C and C++ files
	$(call tracked,$(C_FILES)) | xargs -0 clang-format -i
