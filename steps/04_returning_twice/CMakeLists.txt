weft_step(LAYER trace FILES main.cpp "${PROJECT_SOURCE_DIR}/asm/jump_${CMAKE_SYSTEM_PROCESSOR}.S"
          PLOT --axis events)
weft_step_program(step04_glibc LAYER context FILES glibc.cpp)
