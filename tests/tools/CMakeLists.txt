# The trace tools. Call sites must resolve with and without optimisation, so `faults` is built twice.
add_executable(tools_faults faults.cpp)
target_compile_options(tools_faults PRIVATE -O2 -g)
add_executable(tools_faults_O0 faults.cpp)
target_compile_options(tools_faults_O0 PRIVATE -O0 -g)
add_executable(tools_random_program random_program.cpp)
target_compile_options(tools_random_program PRIVATE -O0 -g)
add_custom_target(tools_programs)
foreach(program tools_faults tools_faults_O0 tools_random_program)
  target_link_libraries(${program} PRIVATE weft::weft)
  add_dependencies(tools_programs ${program})
endforeach()

set(environment "WEFT_PROGRAMS=${CMAKE_CURRENT_BINARY_DIR}" "WEFT_LIBRARY=$<TARGET_FILE:weft>")
weft_pytest(tools . EXCEPT test_page.py test_example_server.py ENV ${environment})
weft_pytest(tools_page test_page.py LABEL browser ENV ${environment})
weft_pytest(tools_example_server test_example_server.py LABEL browser ENV ${environment})

add_executable(tools_workloads EXCLUDE_FROM_ALL ../bench/tools/workloads.cpp)
target_link_libraries(tools_workloads PRIVATE weft::weft)
add_custom_target(bench-tools USES_TERMINAL VERBATIM
  COMMAND "${WEFT_PYTHON}" "${PROJECT_SOURCE_DIR}/tests/bench/tools/measure.py"
          $<TARGET_FILE:tools_workloads>
  DEPENDS tools_workloads)
