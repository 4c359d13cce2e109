if(NOT TARGET step14_parts)
  return()
endif()

set(parts blocking.cpp callbacks.cpp conversation.cpp running.cpp state_threads.cpp)
server_parts(step15_parts ${parts})
target_link_libraries(step15_parts PRIVATE step14_parts)

weft_step(LAYER compat FILES main.cpp LINK step15_parts PLOT --axis time)
weft_step_program(serve LAYER compat FILES serve.cpp LINK step15_parts)

# What `make architectures` runs: all of it optimised, with the shipped library.
set(borrowed common/command.cpp common/log.cpp common/watchdog.cpp http/reply.cpp http/request.cpp)
list(TRANSFORM borrowed PREPEND ../14_servers/)
add_executable(serve_O2 EXCLUDE_FROM_ALL serve.cpp ${parts} ${borrowed})
target_include_directories(serve_O2 PRIVATE ../14_servers)
target_compile_options(serve_O2 PRIVATE -O2)
target_link_libraries(serve_O2 PRIVATE weft::weft ${HTTP_PARSER})
set_target_properties(serve_O2 PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
