.PHONY: architectures soak

architectures: ## Measure four server architectures with wrk; redraw the chart and tables of step 15
	$(call prepare,plot course)
	$(call compile,serve_O2)
	@PYTHONPATH=steps/15_architectures $(PYTHON) -m measure \
	  "$(BUILD)/steps/15_architectures/serve_O2" steps/15_architectures/README.md $(ARGS)

soak: ## Hold 10,000 connections on step 14's server, through churn, bad clients and a killed worker
	$(call prepare,plot course test,-DWEFT_TESTS=ON)
	$(call compile,httpd)
	ctest --test-dir "$(BUILD)" -R servers_soak -V --no-tests=error
