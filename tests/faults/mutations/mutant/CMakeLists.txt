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
