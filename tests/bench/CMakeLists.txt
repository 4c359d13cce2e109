# `make bench` builds these; the tests do not.
add_custom_target(benchmarks)

function(weft_benchmark name source)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(bench_${name} PRIVATE ${ARGN})
  add_dependencies(benchmarks bench_${name})
endfunction()

weft_benchmark(st state_threads.c weft::weft)
weft_benchmark(st_shared state_threads.c weft::shared)
weft_benchmark(floor epoll_floor.c)
weft_benchmark(cpp cpp_api.cpp weft::weft)
weft_benchmark(coroutines coroutines.cpp weft::hooks weft::weft)

# The library as it is built, but with the trace calls compiled out.
weft_whole_kernel(untraced_kernel)
target_include_directories(untraced_kernel BEFORE PRIVATE untraced)
set_source_files_properties("${PROJECT_SOURCE_DIR}/src/weft/trace/trace.cpp"
                            PROPERTIES HEADER_FILE_ONLY ON)
set_target_properties(untraced_kernel PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
weft_benchmark(st_untraced state_threads.c untraced_kernel)

# The peers. `make bench` installs them; the tests do without.
find_library(LIBST_ARCHIVE libst.a)
find_package(Boost CONFIG QUIET COMPONENTS context fiber)
if(LIBST_ARCHIVE AND Boost_FOUND)
  weft_benchmark(libst state_threads.c "${LIBST_ARCHIVE}")
  target_link_options(bench_libst PRIVATE LINKER:-z,noexecstack)
  weft_benchmark(switches bare_switches.cpp weft::weft Boost::context)
  weft_benchmark(fiber cpp_api.cpp Boost::fiber Boost::context)
  target_compile_definitions(bench_fiber PRIVATE BOOST_FIBER)
endif()

# The trace tools.
add_executable(tools_workloads EXCLUDE_FROM_ALL tools/workloads.cpp)
target_link_libraries(tools_workloads PRIVATE weft::weft)
add_custom_target(bench-tools USES_TERMINAL VERBATIM
  COMMAND "${WEFT_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/tools/measure.py"
          $<TARGET_FILE:tools_workloads>
  DEPENDS tools_workloads)
