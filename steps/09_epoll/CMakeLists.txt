weft_step(LAYER poll FILES main.cpp ENV WEFT_CLOCK=virtual)
weft_step_program(step09_plain FILES plain.c)
