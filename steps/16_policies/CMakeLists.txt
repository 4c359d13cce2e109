weft_step(LAYER sync FILES main.cpp jobs.hpp lending_mutex.hpp shortest.hpp ENV WEFT_CLOCK=virtual)
