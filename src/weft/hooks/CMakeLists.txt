# weft-hooks is a library of its own, since linking it replaces functions of libc.
weft_layer_sources(sources hooks)
add_library(weft_hooks_objects OBJECT ${sources})
target_link_libraries(weft_hooks_objects PRIVATE weft_headers)
set_target_properties(weft_hooks_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(weft_hooks_objects PRIVATE -ftls-model=initial-exec)

add_library(weft_hooks STATIC $<TARGET_OBJECTS:weft_hooks_objects>)
add_library(weft_hooks_shared SHARED $<TARGET_OBJECTS:weft_hooks_objects>)
target_link_libraries(weft_hooks PUBLIC weft ${CMAKE_DL_LIBS})
target_link_libraries(weft_hooks_shared PUBLIC weft_shared PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(weft_hooks weft_hooks_shared PROPERTIES
  OUTPUT_NAME weft-hooks LINKER_LANGUAGE CXX
  ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/.."
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/..")
set_target_properties(weft_hooks_shared PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_options(weft_hooks_shared PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
add_library(weft::hooks ALIAS weft_hooks)
add_library(weft::hooks_shared ALIAS weft_hooks_shared)
