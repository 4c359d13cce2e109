# The test programs, linked with the copy of the kernel that mutate.py put in the build folder.
# LINKS is the folder with each program's .link file.
cmake_minimum_required(VERSION 3.22)
project(mutant LANGUAGES CXX ASM)
add_compile_options(-w)
add_link_options(LINKER:--no-warn-execstack)

include("${PROJECT_BINARY_DIR}/src/kernel.cmake")
weft_whole_kernel(mutant)
weft_precompile(mutant)

# A layer at a time, so that most mutations compile little.
set_target_properties(mutant PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(layer ${WEFT_LAYERS})
  weft_layer_sources(sources ${layer})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${layer})
endforeach()

file(GLOB links "${LINKS}/*.link")
foreach(link ${links})
  cmake_path(GET link STEM program)
  file(STRINGS "${link}" rest ENCODING UTF-8)
  # The kernel goes first, so that its copy of an inline function is the one kept.
  add_executable(${program} $<TARGET_OBJECTS:mutant>)
  target_link_libraries(${program} PRIVATE ${rest})
endforeach()

weft_layer_sources(hooks hooks)
target_sources(compat_libco PRIVATE ${hooks})
target_link_libraries(compat_libco PRIVATE weft_headers)
weft_precompile(compat_libco)

# Step 14's proxy, where tests/servers looks for it.
set(servers "${PROJECT_BINARY_DIR}/steps/14_servers")
file(GLOB parts "${servers}/common/*.cpp" "${servers}/proxy/*.cpp")
add_executable(proxy ${parts} $<TARGET_OBJECTS:mutant>)
set_target_properties(proxy PROPERTIES UNITY_BUILD ON RUNTIME_OUTPUT_DIRECTORY built/steps/14_servers)
target_include_directories(proxy PRIVATE "${servers}")
target_link_libraries(proxy PRIVATE weft_headers)
