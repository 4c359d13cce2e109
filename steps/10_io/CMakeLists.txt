weft_step(LAYER net FILES main.cpp servers.hpp threads.cpp callbacks.cpp ENV WEFT_CLOCK=virtual)
