# Every fence in the manual that holds `int main` is a program, built here and run by the test.
file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
execute_process(
  COMMAND "${CMAKE_COMMAND}" -E env "PYTHONPATH=${PROJECT_SOURCE_DIR}/tools"
          "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/extract_examples.py"
          "${CMAKE_CURRENT_BINARY_DIR}" ${pages}
  OUTPUT_VARIABLE examples COMMAND_ERROR_IS_FATAL ANY)

set(names "")
foreach(example ${examples})
  cmake_path(GET example STEM name)
  add_executable(${name} "${example}")
  target_compile_options(${name} PRIVATE -O0 -g0 -Werror)
  target_link_libraries(${name} PRIVATE weft::hooks)
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  string(APPEND names " ${name}")
endforeach()
weft_pytest(manual test_manual.py ENV "WEFT_EXAMPLES=${names}")
