weft_step(LAYER posix FILES main.c pipeline.c sync.c sync.h)
foreach(name seats mailbox philosophers)
  weft_step_program(step17_${name} LAYER posix FILES ${name}.c)
endforeach()
