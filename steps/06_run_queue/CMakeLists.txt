weft_step(LAYER sched FILES main.cpp)
