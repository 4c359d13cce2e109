weft_step(LAYER sync FILES main.cpp ENV WEFT_CLOCK=virtual)
