# The trace tools. Call sites must resolve with and without optimisation, so `faults` is built twice.
add_executable(tools_faults faults.cpp)
target_compile_options(tools_faults PRIVATE -O2 -g)
add_executable(tools_faults_O0 faults.cpp)
target_compile_options(tools_faults_O0 PRIVATE -O0 -g)
add_executable(tools_random_program random_program.cpp)
target_compile_options(tools_random_program PRIVATE -O0 -g)
foreach(program tools_faults tools_faults_O0 tools_random_program)
  target_link_libraries(${program} PRIVATE weft::weft)
endforeach()

weft_pytest(tools . ENV "WEFT_PROGRAMS=${CMAKE_CURRENT_BINARY_DIR}"
                        "WEFT_LIBRARY=$<TARGET_FILE:weft>")

add_test(NAME tools_page_lint
         COMMAND eslint --format unix --no-eslintrc
                 --config "${CMAKE_CURRENT_SOURCE_DIR}/eslint.json" .
         WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/tools/weft/page")
# A Node.js that is not Debian's own does not look where Debian keeps eslint's modules.
set_tests_properties(tools_page_lint PROPERTIES LABELS python
                     ENVIRONMENT NODE_PATH=/usr/share/nodejs)

add_executable(tools_workloads EXCLUDE_FROM_ALL ../bench/tools/workloads.cpp)
target_link_libraries(tools_workloads PRIVATE weft::weft)
add_custom_target(bench-tools USES_TERMINAL VERBATIM
  COMMAND "${WEFT_PYTHON}" "${PROJECT_SOURCE_DIR}/tests/bench/tools/measure.py"
          $<TARGET_FILE:tools_workloads>
  DEPENDS tools_workloads)
