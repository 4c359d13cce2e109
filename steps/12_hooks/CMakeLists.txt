weft_step(LAYER hooks FILES main.cpp library.h library.c ENV WEFT_CLOCK=virtual)
if(TARGET step12_O2)
  target_link_libraries(step12_O2 PRIVATE weft::hooks)
endif()
