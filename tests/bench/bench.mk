.PHONY: bench bench-learner bench-tools

bench: ## Measure Weft beside its peers; writes build/bench/
	$(call prepare_tests,bench)
	$(call compile,benchmarks)
	$(PYTHON) tests/bench/compare.py "$(BUILD)/tests/bench" -o "$(BUILD)/bench" $(BENCH)

bench-learner: ## Time run-NN, gdb-NN, check-NN and my-run-NN, cold and warm
	$(call setup,plot course)
	@PYTHONPATH=tools $(PYTHON) tests/bench/learner.py $(BENCH)

bench-tools: ## Time the `weft` command and its page on large traces
	$(call prepare_tests,test-browser)
	$(call compile,bench-tools)
