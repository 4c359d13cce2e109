# How the kernel is compiled. The shipped library, the steps, the grader, the mutations and the
# benchmarks all start from here. layers.cmake has the unoptimised layers.

# A layer uses only those before it in this list.
set(WEFT_LAYERS base trace context stack sched timer sync poll io net locks inspect policy task
    coro runtime compat explore CACHE INTERNAL "")

cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$" AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(WEFT_SWITCH "${root}/asm/switch_${CMAKE_SYSTEM_PROCESSOR}.S" CACHE INTERNAL "")
else()
  message(FATAL_ERROR "Weft needs Linux on x86-64 or aarch64, not "
                      "${CMAKE_SYSTEM_NAME} on ${CMAKE_SYSTEM_PROCESSOR}; see docs/installing.md")
endif()

# What every user of the kernel compiles with.
add_library(weft_headers INTERFACE)
target_include_directories(weft_headers INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_LIST_DIR}>"
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_LIST_DIR}/weft/compat/include>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/weft/compat/include>")
target_compile_options(weft_headers INTERFACE
  # Makes a large frame touch each page in turn, so that it cannot step over a guard.
  $<$<COMPILE_LANGUAGE:C,CXX>:-fstack-clash-protection>)

# A libco program may ask for an older standard, in which co_yield is not yet a keyword.
target_compile_features(weft_headers INTERFACE
  "$<$<AND:$<BOOL:$<CXX_COMPILER_ID>>,$<NOT:$<BOOL:$<TARGET_PROPERTY:CXX_STANDARD>>>>:cxx_std_20>")

# weft_layer_sources(VARIABLE LAYER...): the files that those layers compile.
function(weft_layer_sources variable)
  list(TRANSFORM ARGN REPLACE "(.+)" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/weft/\\1/*.cpp"
       OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  if(context IN_LIST ARGN)
    list(APPEND sources "${WEFT_SWITCH}")
  endif()
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# weft_whole_kernel(NAME): an object library of every layer, as it ships.
function(weft_whole_kernel name)
  weft_layer_sources(sources ${WEFT_LAYERS})
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(${name} PUBLIC weft_headers)
  # As one translation unit, so that calls between layers can be inlined, and so that a program
  # which links any of it gets `inspect`, which nothing refers to.
  set_target_properties(${name} PROPERTIES
    POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${name} PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-ftls-model=initial-exec -fno-semantic-interposition -fno-plt>)
endfunction()

# weft_precompile(TARGET): compiles the standard headers once. Unoptimised, parsing them is most of
# the cost of a file.
function(weft_precompile target)
  foreach(header algorithm array atomic chrono cstdio cstdlib cstring map memory optional span
                 string system_error vector)
    target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
  endforeach()
endfunction()
