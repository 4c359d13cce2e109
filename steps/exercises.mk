# The exercises and the bug gallery. Your answers are in steps/mine/.
EXERCISES := $(foreach file,$(wildcard steps/*/exercise/exercise.json),\
  $(firstword $(subst _, ,$(file:steps/%=%))))
BUGS := $(patsubst steps/gallery/%/main.cpp,%,$(wildcard steps/gallery/*/main.cpp))
MINE ?= steps/mine
PRACTICE = $(PYTHON) steps/practice --build "$(BUILD)" --mine "$(MINE)"

.PHONY: progress $(BUGS:%=bug-%) $(BUGS:%=fixed-%) \
  $(foreach verb,check hint my-run my-plot my-gdb my-xray,$(EXERCISES:%=$(verb)-%))

## check-NN Grade your answer to exercise NN; the first time, make the file for it
$(EXERCISES:%=check-%): check-%:
	@sh tools/setup/setup.sh build
	@$(PRACTICE) check $*

## hint-NN One more hint for exercise NN
$(EXERCISES:%=hint-%): hint-%:
	@sh tools/setup/setup.sh build
	@$(PRACTICE) hint $*

progress: ## Which exercises you have passed
	@sh tools/setup/setup.sh build
	@$(PRACTICE) progress

# $(call with_my_answer,VERB): builds step $* in a mirror of the project that has your answer in it,
# and does there what `make VERB-NN` does.
define with_my_answer
@sh tools/setup/setup.sh build plot course
@$(PRACTICE) mirror $* "$(BUILD)/mine/$*/source"
@cmake -S "$(BUILD)/mine/$*/source" -B "$(BUILD)/mine/$*" -G Ninja --log-level=WARNING \
	-DWEFT_PYTHON="$(PYTHON)" -DWEFT_TESTS=OFF >/dev/null
@cmake --build "$(BUILD)/mine/$*" -j $(JOBS) --target step$*_all
@PYTHONPATH=tools $(PYTHON) -m weft.course --build "$(BUILD)/mine/$*" \
	--picture "$(BUILD)/plots/my-$*.png" $(1) $* $(if $(ARGS),-- $(ARGS))
endef

## my-run-NN Run step NN with your answer in it; also my-plot-NN, my-gdb-NN and my-xray-NN
$(EXERCISES:%=my-run-%): my-run-%:
	$(call with_my_answer,run)
$(EXERCISES:%=my-plot-%): my-plot-%:
	$(call with_my_answer,plot)
$(EXERCISES:%=my-gdb-%): my-gdb-%:
	$(call with_my_answer,gdb)
$(EXERCISES:%=my-xray-%): my-xray-%:
	$(call with_my_answer,xray)

## bug-NAME Run a program of the bug gallery, such as bug-deadlock; O2=1 optimises it
$(BUGS:%=bug-%): bug-%:
	@sh tools/setup/setup.sh build plot course
	@$(PRACTICE) bug $* $(if $(O2),-O2)

## fixed-NAME The same program with its fix
$(BUGS:%=fixed-%): fixed-%:
	@sh tools/setup/setup.sh build plot course
	@$(PRACTICE) bug $* --fixed $(if $(O2),-O2)
