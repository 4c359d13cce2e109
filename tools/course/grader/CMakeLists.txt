# What the grader builds once and keeps: all that no answer changes. It is a project of its own,
# since CXX may name another compiler than the main build's. toolchain.py configures it.
cmake_minimum_required(VERSION 3.22)
project(practice LANGUAGES CXX ASM)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wno-unused -Werror=return-type -U_FORTIFY_SOURCE)

cmake_path(SET checkout NORMALIZE "${PROJECT_SOURCE_DIR}/../../..")
include("${checkout}/src/kernel.cmake")
include("${checkout}/src/layers.cmake")

# Each target NAME that the grader asks for has its object files listed in NAME.objects.
function(list_objects name)
  file(GENERATE OUTPUT ${name}.objects CONTENT "$<JOIN:$<FILTER:${ARGN},INCLUDE,\\.o$>,\n>")
endfunction()

foreach(layer ${layers})
  get_property(objects TARGET weft_layer_${layer} PROPERTY WEFT_OBJECTS)
  add_custom_target(${layer} DEPENDS ${objects})
  list_objects(${layer} ${objects})
endforeach()
file(GENERATE OUTPUT layers.txt CONTENT "$<JOIN:${layers},\n>")

# practice_part(NAME LEVEL SOURCE): one file, compiled as an answer is at that level.
function(practice_part name level source)
  add_library(${name} OBJECT "${source}")
  target_include_directories(${name} PRIVATE harness "${checkout}")
  target_link_libraries(${name} PRIVATE weft_headers)
  target_compile_options(${name} PRIVATE ${level} -g)
  if(level STREQUAL "-O0")
    target_precompile_headers(${name} REUSE_FROM weft_bare_base)
  elseif(name STREQUAL "model${level}")
    weft_precompile(${name})
  else()
    target_precompile_headers(${name} REUSE_FROM model${level})
  endif()
  list_objects(${name} $<TARGET_OBJECTS:${name}>)
endfunction()

practice_part(harness -O0 harness/check.cpp)

# An answer is compiled by the command of one of these empty files, in a folder of its own. So
# graders that share this build need not take turns.
foreach(suffix cpp S)
  file(CONFIGURE OUTPUT model.${suffix} CONTENT "")
endforeach()
add_library(model_assembly OBJECT "${PROJECT_BINARY_DIR}/model.S")
target_link_libraries(model_assembly PRIVATE weft_debug_options)
list_objects(model_assembly $<TARGET_OBJECTS:model_assembly>)

file(GLOB all_checks CONFIGURE_DEPENDS "${checkout}/steps/*/exercise/checks.cpp")
file(GLOB held_back CONFIGURE_DEPENDS "${checkout}/steps/*/exercise/held_back.cpp")
foreach(file ${held_back})  # Each includes the checks beside it, and so takes their place.
  cmake_path(REPLACE_FILENAME file checks.cpp OUTPUT_VARIABLE included)
  list(REMOVE_ITEM all_checks "${included}")
endforeach()
foreach(level -O0 -O2)
  practice_part(model${level} ${level} "${PROJECT_BINARY_DIR}/model.cpp")
  foreach(checks ${all_checks} ${held_back})
    string(REGEX MATCH "([0-9][0-9])_[^/]*/exercise/[^/]*$" match "${checks}")
    practice_part(checks${CMAKE_MATCH_1}${level} ${level} "${checks}")
  endforeach()
endforeach()

include(../project/parts.cmake)

add_executable(quiz_runner "${checkout}/tools/weft/quiz/runner.cpp")
target_link_libraries(quiz_runner PRIVATE weft_layer_sync)
