.PHONY: docs check-docs

docs: ## Build the course and manual as a book, with the API reference: build/docs/html/index.html
	$(call prepare,plot course docs)
	$(call compile,$(STEPS:%=step%_all))
	PYTHONPATH=tools $(PYTHON) docs/site/build.py "$(BUILD)"

check-docs: docs ## Build the book, and test it in Chromium
	$(call setup,test test-browser)
	WEFT_BUILD_DIR="$(BUILD)" $(PYTHON) -m pytest -q -p no:cacheprovider \
	  tests/docs/test_site.py tests/docs/test_reference.py tests/docs/test_browser.py
