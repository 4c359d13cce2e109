weft_step(LAYER sched FILES main.cpp PLOT --axis events)
weft_step_program(step06_seams LAYER sched FILES seams.cpp)
