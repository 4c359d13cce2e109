find_library(HTTP_PARSER http_parser)
if(NOT HTTP_PARSER)
  if(WEFT_TESTS)
    message(FATAL_ERROR "Steps 14 and 15 need the package libhttp-parser-dev")
  endif()
  return()  # `make run-14` installs it and configures again
endif()

add_library(step14_parts STATIC
  common/command.cpp common/log.cpp common/server.cpp common/watchdog.cpp
  http/connection.cpp http/reply.cpp http/request.cpp
  proxy/relay.cpp
  dns/message.cpp dns/resolver.cpp)
target_include_directories(step14_parts PUBLIC .)
target_link_libraries(step14_parts PUBLIC ${HTTP_PARSER} resolv
                                   PRIVATE weft_headers weft_debug_options)
# As one translation unit, which compiles several times sooner.
set_target_properties(step14_parts PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

weft_step(LAYER runtime FILES main.cpp tour/name_server.hpp LINK step14_parts PLOT --axis events)
weft_step_program(httpd LAYER runtime FILES http/httpd.cpp LINK step14_parts)
weft_step_program(proxy LAYER runtime FILES proxy/proxy.cpp LINK step14_parts)
weft_step_program(lookup LAYER runtime FILES dns/lookup.cpp LINK step14_parts)
