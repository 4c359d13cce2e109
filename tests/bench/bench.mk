.PHONY: bench
bench: ## Measure Weft beside its peers; writes build/bench/
	$(call prepare_tests,bench)
	$(call compile,benchmarks)
	$(PYTHON) tests/bench/compare.py "$(BUILD)/tests/bench" -o "$(BUILD)/bench" $(BENCH)
