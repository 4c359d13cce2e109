# The kernel. A layer uses only those before it in this list.
set(WEFT_LAYERS base trace context stack sched timer sync poll io coro runtime compat
    CACHE INTERNAL "")

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$" AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(WEFT_SWITCH "${PROJECT_SOURCE_DIR}/asm/switch_${CMAKE_SYSTEM_PROCESSOR}.S" CACHE INTERNAL "")
else()
  message(FATAL_ERROR "Weft needs Linux on x86-64 or aarch64, not "
                      "${CMAKE_SYSTEM_NAME} on ${CMAKE_SYSTEM_PROCESSOR}")
endif()

# weft_layer_sources(VARIABLE LAYER...): the .cpp files of those layers.
function(weft_layer_sources variable)
  list(TRANSFORM ARGN REPLACE "(.+)" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/weft/\\1/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# What every user of the kernel compiles with.
add_library(weft_headers INTERFACE)
target_include_directories(weft_headers INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>"
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/weft/compat/include>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/weft/compat/include>")
target_compile_options(weft_headers INTERFACE
  # Makes a large frame touch each page in turn, so that it cannot step over a guard.
  $<$<COMPILE_LANGUAGE:C,CXX>:-fstack-clash-protection>)

# A libco program may ask for an older standard, in which co_yield is not yet a keyword.
target_compile_features(weft_headers INTERFACE
  "$<$<AND:$<BOOL:$<CXX_COMPILER_ID>>,$<NOT:$<BOOL:$<TARGET_PROPERTY:CXX_STANDARD>>>>:cxx_std_20>")

weft_layer_sources(sources ${WEFT_LAYERS})
add_library(weft_objects OBJECT ${sources} "${WEFT_SWITCH}")
target_link_libraries(weft_objects PUBLIC weft_headers)
# As one translation unit, so that calls between layers can be inlined.
set_target_properties(weft_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(weft_objects PRIVATE
  $<$<COMPILE_LANGUAGE:CXX>:-ftls-model=initial-exec -fno-semantic-interposition -fno-plt>)

add_library(weft STATIC $<TARGET_OBJECTS:weft_objects>)
add_library(weft_shared SHARED $<TARGET_OBJECTS:weft_objects>)
set_target_properties(weft_shared PROPERTIES
  OUTPUT_NAME weft VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_options(weft_shared PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map" LINKER:-Bsymbolic-functions
  LINKER:-z,nodelete)  # its signal and exit handlers would outlive a dlclose
foreach(library weft weft_shared)
  target_link_libraries(${library} PUBLIC weft_headers)
  set_target_properties(${library} PROPERTIES LINKER_LANGUAGE CXX)
endforeach()
target_link_libraries(weft INTERFACE stdc++)  # for programs that link as C
add_library(weft::weft ALIAS weft)
add_library(weft::shared ALIAS weft_shared)

add_subdirectory(weft/hooks hooks)
