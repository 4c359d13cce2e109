# weft-posix is a library of its own, since linking it replaces libc's threads. It has the kernel in
# it, so that `weft cc` has only one file to find.
weft_layer_sources(sources posix)
add_library(weft_posix STATIC ${sources} $<TARGET_OBJECTS:weft_objects>)
target_link_libraries(weft_posix PRIVATE weft_headers)
target_compile_options(weft_posix PRIVATE -ftls-model=initial-exec -U_FORTIFY_SOURCE -Wno-ignored-attributes)
set_target_properties(weft_posix PROPERTIES
  OUTPUT_NAME weft-posix POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON
  ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/..")
