weft_step(LAYER io FILES main.cpp servers.hpp threads.cpp callbacks.cpp ENV WEFT_CLOCK=virtual)
