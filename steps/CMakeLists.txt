# The course. docs/lessons.md says how to declare a step.

include("${PROJECT_SOURCE_DIR}/src/layers.cmake")
target_compile_options(weft_debug_options INTERFACE -g3)  # so that gdb knows macros too

# Sets `number` to the NN of the step being declared.
macro(weft_step_number)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME number)
  string(SUBSTRING "${number}" 0 2 number)
endmacro()

# weft_posix_program(NAME LEVEL file...): a program that `weft cc` builds. It could not link a library
# that was compiled for a sanitizer or the like, so there it is left out of `all`.
function(weft_posix_program name level)
  list(TRANSFORM ARGN PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/" OUTPUT_VARIABLE files)
  set(sources ${files})
  list(FILTER sources EXCLUDE REGEX "\\.h$")
  add_custom_command(OUTPUT ${name} VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E env "CC=${CMAKE_C_COMPILER}"
            "WEFT_POSIX_LIBRARY=$<TARGET_FILE:weft_posix>" "${PROJECT_SOURCE_DIR}/tools/bin/weft"
            cc -Wall ${level} ${sources} -o ${name}
    DEPENDS weft_posix ${files} "${PROJECT_SOURCE_DIR}/tools/weft/explore/compiler.py")
  if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize|-flto|coverage")
    set(wanted ALL)
  endif()
  add_custom_target(${name}_program ${wanted} DEPENDS ${name})
  add_library(${name}_sources OBJECT EXCLUDE_FROM_ALL ${sources})  # for clang-tidy and editors
  weft_step_number()
  if(NOT TARGET step${number}_all)
    add_custom_target(step${number}_all)
  endif()
  add_dependencies(step${number}_all ${name}_program)
endfunction()

# weft_step_program(NAME FILES file... [LAYER layer] [LINK library...]): one of a step's programs,
# at -O0. With no LAYER it has none of the kernel.
function(weft_step_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" LAYER "FILES;LINK")
  if(arg_LAYER STREQUAL "posix")
    weft_posix_program(${name} -O0 ${arg_FILES})
    return()
  endif()
  add_executable(${name} ${arg_FILES})
  target_link_libraries(${name} PRIVATE ${arg_LINK} weft_debug_options)
  if(arg_LAYER)
    target_link_libraries(${name} PRIVATE weft_layer_${arg_LAYER})
  endif()
  weft_step_number()
  if(NOT TARGET step${number}_all)
    add_custom_target(step${number}_all)
  endif()
  add_dependencies(step${number}_all ${name})
endfunction()

# weft_step(LAYER layer FILES file... [LINK library...] [ENV NAME=value...] [ARGS argument...]
#           [PLOT argument...]): the step's main program stepNN, and how `make` runs and plots it.
function(weft_step)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" LAYER "FILES;LINK;ENV;ARGS;PLOT")
  weft_step_number()
  weft_step_program(step${number} LAYER ${arg_LAYER} FILES ${arg_FILES} LINK ${arg_LINK})

  # Hand-made stacks and switches are just what an optimiser breaks, so the tests run a twin too.
  if(arg_LAYER STREQUAL "posix")
    weft_posix_program(step${number}_O2 -O2 ${arg_FILES})
  elseif(WEFT_TESTS OR WEFT_STEP_TWINS)
    add_executable(step${number}_O2 ${arg_FILES})
    target_compile_options(step${number}_O2 PRIVATE -O2 -g0)
    target_link_libraries(step${number}_O2 PRIVATE ${arg_LINK} weft::weft)
    add_dependencies(step${number}_all step${number}_O2)
  endif()

  # For tools/course/step.py: a line for each keyword, with its words as a CMake list.
  set(settings "")
  foreach(keyword LAYER FILES ENV ARGS PLOT)
    string(APPEND settings "${keyword}=${arg_${keyword}}\n")
  endforeach()
  file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/step.txt" "${settings}")
endfunction()

file(GLOB steps CONFIGURE_DEPENDS [0-9][0-9]_*/CMakeLists.txt)
file(GLOB others CONFIGURE_DEPENDS [a-z]*/CMakeLists.txt)
foreach(step ${steps} ${others})
  cmake_path(GET step PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
