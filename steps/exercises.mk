# The exercises and the bug gallery. Your answers are in steps/mine/.
EXERCISES := $(foreach file,$(wildcard steps/*/exercise/exercise.json),\
  $(firstword $(subst _, ,$(file:steps/%=%))))
BUGS := $(patsubst steps/gallery/%/main.cpp,%,$(wildcard steps/gallery/*/main.cpp))
MINE ?= steps/mine
PRACTICE = $(PYTHON) steps/practice --build "$(BUILD)" --mine "$(MINE)"

.PHONY: progress grades handout $(BUGS:%=bug-%) $(BUGS:%=fixed-%) \
  $(foreach verb,check hint my-run my-plot my-gdb my-xray,$(EXERCISES:%=$(verb)-%))

## check-NN Grade your answer to exercise NN; the first time, make the file for it
$(EXERCISES:%=check-%): check-%:
	$(call setup,exercises)
	@$(PRACTICE) check $*

## hint-NN One more hint for exercise NN
$(EXERCISES:%=hint-%): hint-%:
	$(call setup,exercises)
	@$(PRACTICE) hint $*

UNGRADED := $(filter-out $(EXERCISES),$(STEPS))
$(UNGRADED:%=check-%) $(UNGRADED:%=hint-%):
	@echo "This step has no grader. Its lesson ends with an exercise, and how to check it yourself."

progress: ## Which exercises you have passed
	$(call setup,exercises)
	@$(PRACTICE) progress

grades: ## Grade the folder SUBMISSIONS=DIR for the class ROSTER=CSV, into OUT=DIR
	$(if $(and $(SUBMISSIONS),$(ROSTER),$(OUT)),,$(error give SUBMISSIONS=DIR ROSTER=CSV OUT=DIR))
	$(call setup,exercises class)
	@$(PRACTICE) grade "$(SUBMISSIONS)" --roster "$(ROSTER)" -o "$(OUT)" $(ARGS)

handout: ## Write the tree for students, without what is held back, as OUT=DIR
	$(if $(OUT),,$(error give OUT=DIR))
	$(call setup,exercises)
	@$(PRACTICE) handout "$(OUT)"

# Builds step $* in MY_BUILD, from a mirror of the project that has your answer in it.
MY_BUILD = $(BUILD)/mine/$*
define build_my_step
$(call setup,exercises $(1))
@$(PRACTICE) mirror $* "$(MY_BUILD)/source"
@[ -f "$(MY_BUILD)/build.ninja" ] || cmake -S "$(MY_BUILD)/source" -B "$(MY_BUILD)" -G Ninja \
	--log-level=WARNING -DWEFT_TESTS=OFF -DCMAKE_UNITY_BUILD=ON \
	-DCMAKE_CXX_FLAGS=-Wno-unused-function >/dev/null
@cmake --build "$(MY_BUILD)" -j $(JOBS) --target step$*_all
endef
MY_COURSE = PYTHONPATH=tools $(PYTHON) -m course --build "$(MY_BUILD)"

# With no argument, step 17 would never call its answer.
my-run-17 my-gdb-17 my-plot-17 my-xray-17: ARGS ?= pipeline

## my-run-NN Run step NN with your answer in it
$(EXERCISES:%=my-run-%): my-run-%:
	$(build_my_step)
	@$(MY_COURSE) run $* $(if $(ARGS),-- $(ARGS))

## my-gdb-NN Open that in gdb, stopped in your code
$(EXERCISES:%=my-gdb-%): my-gdb-%:
	$(call build_my_step,gdb)
	@$(PRACTICE) gdb $* "$(MY_BUILD)" $(if $(ARGS),-- $(ARGS))

## my-plot-NN Draw its timeline in build/plots/my-NN.png
$(EXERCISES:%=my-plot-%): my-plot-%:
	$(call build_my_step,plot)
	@$(MY_COURSE) --picture "$(BUILD)/plots/my-$*.png" plot $* $(if $(ARGS),-- $(ARGS))

## my-xray-NN Record its first switch, or SWITCH=N, in build/plots/my-NN.html
$(EXERCISES:%=my-xray-%): my-xray-%:
	$(call build_my_step,plot gdb)
	@mkdir -p "$(BUILD)/plots"
	$(WEFT) xray --switch $(or $(SWITCH),1) -o "$(BUILD)/plots/my-$*.html" -- \
		"$(MY_BUILD)"/steps/$*_*/step$* $(ARGS)

## bug-NAME Run a program of the bug gallery, such as bug-deadlock; O2=1 optimises it
$(BUGS:%=bug-%): bug-%:
	$(call setup,exercises)
	@$(PRACTICE) bug $* $(if $(O2),-O2)

## fixed-NAME The same program with its fix
$(BUGS:%=fixed-%): fixed-%:
	$(call setup,exercises)
	@$(PRACTICE) bug $* --fixed $(if $(O2),-O2)
