find_library(HTTP_PARSER http_parser)
if(NOT HTTP_PARSER)
  if(WEFT_TESTS)
    message(FATAL_ERROR "Steps 14 and 15 need the package libhttp-parser-dev")
  endif()
  return()  # `make run-14` installs it and configures again
endif()

# server_parts(NAME SOURCE...): a library at -O0. It is compiled as one translation unit, which is
# several times sooner. Its twin is never built, but tells editors and clang-tidy each file's flags.
function(server_parts name)
  add_library(${name} STATIC ${ARGN})
  add_library(${name}_by_file OBJECT EXCLUDE_FROM_ALL ${ARGN})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  foreach(target ${name} ${name}_by_file)
    target_include_directories(${target} PUBLIC "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
    target_link_libraries(${target} PRIVATE ${HTTP_PARSER} resolv weft_headers weft_debug_options)
  endforeach()
endfunction()

server_parts(step14_parts
  common/command.cpp common/log.cpp common/server.cpp common/watchdog.cpp
  http/connection.cpp http/reply.cpp http/request.cpp
  proxy/relay.cpp
  dns/message.cpp dns/resolver.cpp)

weft_step(LAYER runtime FILES main.cpp tour/name_server.hpp LINK step14_parts
          PLOT --axis time --threads slow,http,quick,lookup)
weft_step_program(httpd LAYER runtime FILES http/httpd.cpp LINK step14_parts)
weft_step_program(proxy LAYER runtime FILES proxy/proxy.cpp LINK step14_parts)
weft_step_program(lookup LAYER runtime FILES dns/lookup.cpp LINK step14_parts)
