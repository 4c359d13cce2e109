# Running the steps. NN is a step's number, such as 01.
STEPS := $(sort $(foreach step,$(wildcard steps/[0-9][0-9]_*),\
  $(firstword $(subst _, ,$(notdir $(step))))))
COURSE = PYTHONPATH=tools $(PYTHON) -m course --build "$(BUILD)"

.PHONY: lessons $(foreach verb,build run gdb plot lesson,$(STEPS:%=$(verb)-%))

# The package groups that a step needs for itself, and those that its other programs can use.
needs_14 = servers
needs_15 = servers
optional_01 = --optional i386

# $(call build_step,MORE PACKAGE GROUPS)
define build_step
$(call prepare,$(needs_$*) $(1))
$(call compile,step$*_all)
endef

## build-NN Build the programs of step NN of the course, such as build-01
$(STEPS:%=build-%): build-%:
	$(call build_step,$(optional_$*))
	@:

## run-NN Build and run step NN
$(STEPS:%=run-%): run-%:
	$(call build_step,python)
	@$(COURSE) run $* $(if $(ARGS),-- $(ARGS))

## gdb-NN Take a guided walk through step NN in gdb
$(STEPS:%=gdb-%): gdb-%:
	$(call build_step,gdb)
	@$(COURSE) gdb $* $(if $(ARGS),-- $(ARGS))

## plot-NN Draw the timeline of step NN in build/plots/NN.png
$(STEPS:%=plot-%): plot-%:
	$(call build_step,plot)
	@$(COURSE) $(if $(PICTURE),--picture "$(PICTURE)") plot $* $(if $(ARGS),-- $(ARGS))

## lesson-NN Bring the quotes, transcripts and figures of lesson NN up to date
$(STEPS:%=lesson-%): lesson-%:
	$(call build_step,course)
	@$(COURSE) update $*

lessons: $(STEPS:%=lesson-%) ## The same for every lesson

# For .vscode/launch.json, which cannot work out a step's program from the FILE that is open.
OPEN_STEP = $(firstword $(filter $(STEPS),$(subst _, ,$(subst /, ,$(FILE)))))
.PHONY: open-step
open-step: $(OPEN_STEP:%=build-%)
	$(if $(OPEN_STEP),,$(error Open a file of a step first, such as steps/01_switch/main.cpp))
	$(call setup,gdb)
	@cd "$(BUILD)" && ln -sf steps/$(OPEN_STEP)_*/step$(OPEN_STEP) open-step && \
	  sed -n 's/^ENV=//p' steps/$(OPEN_STEP)_*/step.txt | tr ';' '\n' >open-step.env
