.PHONY: architectures

architectures: ## Measure four server architectures with wrk; redraw the chart and tables of step 15
	$(call prepare,plot servers load)
	$(call compile,serve_O2)
	@PYTHONPATH=tools:steps/15_architectures $(PYTHON) -m measure \
	  "$(BUILD)/steps/15_architectures/serve_O2" steps/15_architectures/README.md $(ARGS)
