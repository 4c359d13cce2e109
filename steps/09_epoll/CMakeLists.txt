weft_step(LAYER poll FILES main.cpp ENV WEFT_CLOCK=virtual)
