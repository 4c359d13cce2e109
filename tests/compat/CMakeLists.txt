# st.h, co_routine.h and the hooks.
weft_gtest(compat_libco co_routine_test.cpp hooks_test.cpp once_test.cpp
           random_coroutines_test.cpp
           LINK weft::hooks)
# These are long, and optimising them would take longer than running them.
target_compile_options(compat_libco PRIVATE -O0 -g1)
set_target_properties(compat_libco PROPERTIES UNITY_BUILD ON)

# The rest compares with this machine's own libraries.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

# One source for both: Weft's st.h, or else the system's, which is State Threads 1.9.
foreach(source st_behaviour.cpp random_st_program.c)
  cmake_path(GET source STEM name)
  add_executable(${name}_weft ${source})
  add_executable(${name}_libst ${source})
  target_link_libraries(${name}_weft PRIVATE weft::weft)
  target_link_libraries(${name}_libst PRIVATE st)
  target_compile_options(${name}_weft PRIVATE -O0 -g1)
  target_compile_options(${name}_libst PRIVATE -O0 -g1)
endforeach()

add_executable(inherited_pipe inherited_pipe.c)
target_link_libraries(inherited_pipe PRIVATE weft::weft)

# Each way of linking the hooks, with a linker that drops what seems unused.
add_executable(redis_clients_static EXCLUDE_FROM_ALL redis_clients.cpp)
add_executable(redis_clients_shared EXCLUDE_FROM_ALL redis_clients.cpp)
target_link_libraries(redis_clients_static PRIVATE -Wl,--as-needed weft::hooks hiredis)
target_link_libraries(redis_clients_shared PRIVATE -Wl,--as-needed hiredis weft::hooks_shared)
weft_pytest(compat_redis test_redis.py LABEL redis ENV "WEFT_PROGRAMS=${CMAKE_CURRENT_BINARY_DIR}")

add_executable(same_address same_address.cpp)
add_executable(same_address_without_hooks same_address.cpp)
target_link_libraries(same_address PRIVATE weft::hooks)
target_link_libraries(same_address_without_hooks PRIVATE weft::weft)
add_executable(libco_headers libco_headers.cpp)
target_link_libraries(libco_headers PRIVATE weft::weft)
set_target_properties(same_address same_address_without_hooks libco_headers
                      PROPERTIES CXX_STANDARD 98)

weft_pytest(compat . EXCEPT test_redis.py
            ENV "WEFT_PROGRAMS=${CMAKE_CURRENT_BINARY_DIR}" "WEFT_LIBRARIES=$<TARGET_FILE_DIR:weft>"
                "CC=${CMAKE_C_COMPILER}" "CFLAGS=${CMAKE_C_FLAGS}")
