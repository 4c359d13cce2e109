weft_step(LAYER timer FILES main.cpp ENV WEFT_CLOCK=virtual)
