weft_step(LAYER context FILES main.cpp PLOT --axis time)
