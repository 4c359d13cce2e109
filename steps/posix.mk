.PHONY: posix bench-explore

posix: ## Build the library that `weft cc` and `weft c++` link
	$(call prepare)
	$(call compile,weft_posix)

bench-explore: ## Measure what one schedule of `weft explore` costs
	$(call setup,plot)
	WEFT_BUILD_DIR="$(BUILD)" PYTHONPATH=tools $(PYTHON) tests/posix/cost.py
