# For each test program, a file of linker arguments with everything but the kernel.
set(programs kernel faults traced checked checked_asan)
foreach(program ${programs})
  set(arguments "$<TARGET_OBJECTS:${program}>;$<TARGET_PROPERTY:${program},LINK_OPTIONS>")
  if(program MATCHES "kernel|faults")
    list(APPEND arguments "$<TARGET_OBJECTS:kernel_support>" "$<TARGET_FILE:GTest::gtest>")
  endif()
  file(GENERATE OUTPUT ${program}.link CONTENT "$<JOIN:${arguments},\n>")
endforeach()

set(run "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/mutate.py" "${CMAKE_CURRENT_BINARY_DIR}"
        --compiler "${CMAKE_CXX_COMPILER}" --machine ${CMAKE_SYSTEM_PROCESSOR})
if(CMAKE_CROSSCOMPILING)
  # Only the processor's own mutations; the rest have been tried without an emulator.
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
  add_custom_target(mutations DEPENDS faults)
  add_test(NAME mutations COMMAND ${run} --emulator "${emulator}" --only ${CMAKE_SYSTEM_PROCESSOR})
  set_tests_properties(mutations PROPERTIES LABELS native)
else()
  add_custom_target(mutations DEPENDS ${programs})
  add_test(NAME mutations COMMAND ${run})
  set_tests_properties(mutations PROPERTIES LABELS wide RUN_SERIAL ON)
endif()
