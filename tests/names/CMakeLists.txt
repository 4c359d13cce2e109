# What threads, locks, descriptors and processes are called: in traces, in gdb and in messages.
add_executable(names_named named.cpp)
add_executable(names_wrapped wrapped.c)
add_executable(names_forks forks.c)
foreach(program names_named names_wrapped names_forks)
  target_compile_options(${program} PRIVATE -O2 -g)
  target_link_libraries(${program} PRIVATE weft::weft)
endforeach()
add_executable(names_forks_shared forks.c)
target_compile_options(names_forks_shared PRIVATE -O2 -g)
target_link_libraries(names_forks_shared PRIVATE weft_shared)

# With the helpers that run gdb and write traces.
set(helpers "${PROJECT_SOURCE_DIR}/tools:${PROJECT_SOURCE_DIR}/tests/gdb")
weft_pytest(names . ENV "PYTHONPATH=${helpers}:${PROJECT_SOURCE_DIR}/tests/tools")
