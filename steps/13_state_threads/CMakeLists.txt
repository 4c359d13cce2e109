weft_step(LAYER compat FILES main.c ENV WEFT_CLOCK=virtual)
