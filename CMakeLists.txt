cmake_minimum_required(VERSION 3.22)
project(weft VERSION 0.1.0 LANGUAGES C CXX ASM
        DESCRIPTION "A small user-space threads kernel, and the course that builds it")

include(GNUInstallDirs)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)

# As part of another project, only the library is built.
if(NOT PROJECT_IS_TOP_LEVEL)
  add_subdirectory(src)
  return()
endif()

option(WEFT_TESTS "Build the tests, which need the packages that `make test` installs" ON)
execute_process(COMMAND sh "${PROJECT_SOURCE_DIR}/tools/setup/python.sh"
                OUTPUT_VARIABLE python OUTPUT_STRIP_TRAILING_WHITESPACE)
set(WEFT_PYTHON "${python}" CACHE FILEPATH "The Python that has numpy, matplotlib and pytest")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra>")

add_subdirectory(src)
add_subdirectory(steps)
add_subdirectory(tools/weft/quiz)
add_subdirectory(tools/packaging)
if(WEFT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
