# Running the steps. NN is a step's number, such as 01.
STEPS := $(sort $(foreach step,$(wildcard steps/[0-9][0-9]_*),\
  $(firstword $(subst _, ,$(notdir $(step))))))
COURSE = PYTHONPATH=tools $(PYTHON) -m course --build "$(BUILD)"

.PHONY: lessons course-configure $(foreach verb,build run gdb plot lesson,$(STEPS:%=$(verb)-%))

course-configure:
	$(call prepare,plot course)

## build-NN Build the programs of step NN of the course, such as build-01
$(STEPS:%=build-%): build-%: course-configure
	$(call compile,step$*_all)
	@:

## run-NN Build and run step NN
$(STEPS:%=run-%): run-%: build-%
	@$(COURSE) run $* $(if $(ARGS),-- $(ARGS))

## gdb-NN Take a guided walk through step NN in gdb
$(STEPS:%=gdb-%): gdb-%: build-%
	@$(COURSE) gdb $* $(if $(ARGS),-- $(ARGS))

## plot-NN Draw the timeline of step NN in build/plots/NN.png
$(STEPS:%=plot-%): plot-%: build-%
	@$(COURSE) $(if $(PICTURE),--picture "$(PICTURE)") plot $* $(if $(ARGS),-- $(ARGS))

## lesson-NN Bring the quotes, transcripts and figures of lesson NN up to date
$(STEPS:%=lesson-%): lesson-%: build-%
	@$(COURSE) update $*

lessons: $(STEPS:%=lesson-%) ## The same for every lesson
