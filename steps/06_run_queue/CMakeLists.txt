weft_step(LAYER sched FILES main.cpp PLOT --axis events)
