# Running the steps. NN is a step's number, such as 01.
STEPS := $(sort $(foreach step,$(wildcard steps/[0-9][0-9]_*),\
  $(firstword $(subst _, ,$(notdir $(step))))))
COURSE = PYTHONPATH=tools $(PYTHON) -m weft.course --build "$(BUILD)"

.PHONY: lessons $(foreach verb,run gdb plot lesson,$(STEPS:%=$(verb)-%))

## run-NN Run step NN of the course, such as run-01
$(STEPS:%=run-%): run-%:
	$(call prepare,plot course)
	$(call compile,step$*_all)
	@$(COURSE) run $* $(if $(ARGS),-- $(ARGS))

## gdb-NN Take a guided walk through step NN in gdb
$(STEPS:%=gdb-%): gdb-%:
	$(call prepare,plot course)
	$(call compile,step$*_all)
	@$(COURSE) gdb $* $(if $(ARGS),-- $(ARGS))

## plot-NN Draw the timeline of step NN in build/plots/NN.png
$(STEPS:%=plot-%): plot-%:
	$(call prepare,plot course)
	$(call compile,step$*_all)
	@$(COURSE) $(if $(PICTURE),--picture "$(PICTURE)") plot $* $(if $(ARGS),-- $(ARGS))

## lesson-NN Bring the quotes, transcripts and figures of lesson NN up to date
$(STEPS:%=lesson-%): lesson-%:
	$(call prepare,plot course)
	$(call compile,step$*_all)
	@$(COURSE) update $*

lessons: $(STEPS:%=lesson-%) ## The same for every lesson
