# The C++ API, the trace writer and the layers. tests/faults uses the support library too.
add_library(kernel_support OBJECT support/main.cpp support/taps.cpp)
target_include_directories(kernel_support PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(kernel_support PUBLIC weft_headers GTest::gtest)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS support/taps.cpp)
file(STRINGS support/taps.cpp wraps REGEX "^WRAP")
list(TRANSFORM wraps REPLACE "^WRAP\\([^,]+, ([A-Za-z0-9_]+),.*" "-Wl,--wrap=\\1")
target_link_options(kernel_support INTERFACE ${wraps})

# Optimising tests takes longer than running them. `make matrix` does it.
target_compile_options(kernel_support PUBLIC "$<$<CONFIG:RelWithDebInfo>:-O0;-g1>")

weft_gtest(kernel threads_test.cpp sync_test.cpp time_test.cpp io_test.cpp coroutine_test.cpp
           endings_test.cpp owners_test.cpp LINK kernel_support)
set_target_properties(kernel PROPERTIES UNITY_BUILD ON)

add_test(NAME kernel_on_old_linux COMMAND kernel)
set_tests_properties(kernel_on_old_linux PROPERTIES TIMEOUT 300 ENVIRONMENT WEFT_TEST_OLD_LINUX=1)

add_executable(traced traced.cpp)
target_link_libraries(traced PRIVATE weft::weft)
target_compile_options(traced PRIVATE "$<$<CONFIG:RelWithDebInfo>:-O0;-g1>")
target_link_options(traced PRIVATE -Wl,--wrap=posix_fallocate)
list(JOIN WEFT_LAYERS , layers)
weft_pytest(kernel_trace_and_layers . ENV "WEFT_PROGRAMS=${CMAKE_CURRENT_BINARY_DIR}"
                                          "WEFT_LAYERS=${layers}")

add_executable(bare_core bare_core_test.cpp)
target_link_libraries(bare_core PRIVATE weft_bare_sched GTest::gtest_main)
add_test(NAME bare_core COMMAND bare_core --gtest_brief=1)
