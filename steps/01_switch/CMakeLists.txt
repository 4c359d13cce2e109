weft_step(LAYER context FILES main.cpp PLOT --axis events)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # The 32-bit C library is a separate package, which may be installed after a first configure.
  if(NOT WEFT_HAVE_I386)
    try_compile(WEFT_HAVE_I386 "${CMAKE_CURRENT_BINARY_DIR}/probe"
                SOURCES "${CMAKE_CURRENT_SOURCE_DIR}/i386.c" "${PROJECT_SOURCE_DIR}/asm/switch_i386.S"
                COMPILE_DEFINITIONS -m32 LINK_OPTIONS -m32)
  endif()
  if(WEFT_HAVE_I386)
    weft_step_program(step01_i386 FILES i386.c "${PROJECT_SOURCE_DIR}/asm/switch_i386.S")
    target_compile_options(step01_i386 PRIVATE -m32)
    # Finding a library's function at its first call would take kilobytes of a thread's stack.
    target_link_options(step01_i386 PRIVATE -m32 LINKER:-z,now)
  endif()
endif()
