# The libraries that ship.
include(kernel.cmake)

weft_whole_kernel(weft_objects)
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
  target_link_libraries(${library} INTERFACE stdc++)  # for programs that link as C
  set_target_properties(${library} PROPERTIES LINKER_LANGUAGE CXX)
endforeach()
add_library(weft::weft ALIAS weft)
add_library(weft::shared ALIAS weft_shared)

add_subdirectory(weft/hooks hooks)
add_subdirectory(weft/posix posix)
