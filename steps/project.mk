# The project: your own kernel. It is kept with your other answers, in MINE.
KERNEL = PYTHONPATH=tools $(PYTHON) -m course.project --build "$(BUILD)" --mine "$(MINE)" \
  $(if $(MILESTONE),--milestone "$(MILESTONE)") $(if $(SEED),--seed "$(SEED)")

.PHONY: $(addsuffix -kernel,check hint my-run my-plot my-view my-xray my-gdb wrk)

check-kernel: ## Grade your own kernel; the first time, make the file for it
	$(call setup,exercises)
	@$(KERNEL) check $(if $(ALL),--all)

hint-kernel: ## One more hint for MILESTONE=N of the project
	$(call setup,exercises)
	@$(KERNEL) hint

my-run-kernel: ## Run a small program on your kernel: that of your last milestone, or MILESTONE=N
	$(call setup,exercises)
	@$(KERNEL) run

my-plot-kernel: ## Draw its timeline in build/plots/my-kernel.png
	$(call setup,exercises plot)
	@$(KERNEL) plot

my-view-kernel: ## Step through its events in build/plots/my-kernel.html
	$(call setup,exercises plot)
	@$(KERNEL) view

my-xray-kernel: ## Record its first switch, or SWITCH=N, in build/plots/my-kernel-xray.html
	$(call setup,exercises plot gdb)
	@$(KERNEL) xray $(if $(SWITCH),--switch "$(SWITCH)")

my-gdb-kernel: ## Open it in gdb, or the check that CHECK=3.2 names
	$(call setup,exercises gdb)
	@$(KERNEL) gdb $(if $(CHECK),--check "$(CHECK)")

wrk-kernel: ## Run an HTTP server on your kernel, under wrk, for 3 seconds or FOR=N
	$(call setup,exercises load)
	@$(KERNEL) wrk $(if $(FOR),--seconds "$(FOR)")
