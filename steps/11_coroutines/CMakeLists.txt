weft_step(LAYER coro FILES main.cpp measure.hpp measure.cpp PLOT --axis events)
