weft_step(LAYER stack FILES main.cpp PLOT --axis events)
weft_step_program(step05_arrays LAYER context FILES arrays.cpp)
weft_step_program(step05_guard FILES guard.c)
