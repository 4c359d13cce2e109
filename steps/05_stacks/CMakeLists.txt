weft_step(LAYER stack FILES main.cpp PLOT --axis time)
weft_step_program(step05_arrays LAYER context FILES arrays.cpp)
