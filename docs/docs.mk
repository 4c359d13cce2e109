.PHONY: docs check-docs

docs: ## Build the course, manual and API reference as a site: build/docs/html/index.html
	$(call prepare,plot course docs)
	$(call compile,$(STEPS:%=step%))
	PYTHONPATH=tools $(PYTHON) docs/site/build.py "$(BUILD)"

check-docs: docs ## Build the site, and test its links and search
	$(call setup,test test-browser)
	WEFT_BUILD_DIR="$(BUILD)" $(PYTHON) -m pytest -q -p no:cacheprovider tests/docs/test_site.py
