include(programs.cmake)

weft_pytest(gdb_commands commands)
weft_pytest(gdb_xray xray)
add_test(NAME gdb_page_lint
         COMMAND eslint --format unix --no-eslintrc
                 --config "${PROJECT_SOURCE_DIR}/tests/tools/eslint.json" .
         WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/tools/weft/debugger/xray")
set_tests_properties(gdb_page_lint PROPERTIES LABELS python ENVIRONMENT NODE_PATH=/usr/share/nodejs)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # The same tests, of a cross build, through qemu's gdb stub.
  weft_pytest(gdb_aarch64 . ENV WEFT_GDB_EMULATED=1)
  set_tests_properties(gdb_aarch64 PROPERTIES LABELS wide TIMEOUT 1800)
endif()
