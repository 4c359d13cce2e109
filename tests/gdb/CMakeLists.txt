include(programs.cmake)

weft_pytest(gdb_commands commands)
weft_pytest(gdb_xray xray EXCEPT xray/test_xray_page.py)
weft_pytest(gdb_xray_page xray/test_xray_page.py LABEL browser)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # The same tests, of a cross build, through qemu's gdb stub.
  weft_pytest(gdb_aarch64 . ENV WEFT_GDB_EMULATED=1)
  set_tests_properties(gdb_aarch64 PROPERTIES LABELS wide TIMEOUT 1800)
endif()
