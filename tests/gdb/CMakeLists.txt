# The programs that gdb is pointed at. One object file serves both optimised libraries.
add_executable(gdb_zoo_O0 zoo.cpp)
target_link_libraries(gdb_zoo_O0 PRIVATE weft_layer_coro)

add_library(gdb_zoo_object OBJECT zoo.cpp)
target_compile_options(gdb_zoo_object PRIVATE -O2 -g)
target_link_libraries(gdb_zoo_object PRIVATE weft_headers)
add_executable(gdb_zoo_O2 $<TARGET_OBJECTS:gdb_zoo_object>)
target_link_libraries(gdb_zoo_O2 PRIVATE weft::weft)
add_executable(gdb_zoo_so $<TARGET_OBJECTS:gdb_zoo_object>)
target_link_libraries(gdb_zoo_so PRIVATE weft::shared)
