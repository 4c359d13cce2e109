# A test that needs more than the kernel, the course and the tools do has a CTest label and a
# target of its own.
.PHONY: test test-browser test-redis test-packaging soak

# $(call prepare_tests[,MORE PACKAGE GROUPS])
prepare_tests = $(call prepare,test $(1),-DWEFT_TESTS=ON)
CTEST = ctest --test-dir "$(BUILD)" -j $(JOBS) --output-on-failure --no-tests=error

test: ## Set up, build, and test the kernel, the course and the tools
	$(call prepare_tests)
	$(call compile,all)
	$(CTEST) -LE 'browser|redis|packaging|wide'

test-browser: ## Test the pages of `weft view` and `weft xray` in Chromium and Firefox
	$(call prepare_tests,test-browser)
	$(call compile,tools_programs gdb_programs)
	$(CTEST) -L browser

test-redis: ## Test the hooks with hiredis and a Redis server
	$(call prepare_tests,test-redis)
	$(call compile,redis_clients_static redis_clients_shared)
	$(CTEST) -L redis

test-packaging: ## Test the installed tree, the .deb, the tarball and the wheel
	$(call prepare_tests,test-packaging)
	$(call compile,installable)
	$(CTEST) -L packaging

soak: ## Hold 10,000 connections on step 14's server, through churn, bad clients and a killed worker
	$(call prepare_tests)
	$(call compile,httpd)
	$(CTEST) --verbose -R servers_soak
