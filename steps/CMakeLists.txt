# The kernel as students step through it: unoptimised, one library for each layer. Each links only
# the layers before it, so a step that links weft_layer_timer is exactly that prefix of the kernel.
add_library(weft_debug_options INTERFACE)
target_compile_options(weft_debug_options INTERFACE -O0 -g3)
target_link_libraries(weft_debug_options INTERFACE weft_headers)

set(earlier weft_debug_options)
foreach(layer ${WEFT_LAYERS})
  weft_layer_sources(sources ${layer})
  add_library(weft_layer_${layer} STATIC EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(weft_layer_${layer} PUBLIC ${earlier})
  set(earlier weft_layer_${layer})
endforeach()
target_sources(weft_layer_context PRIVATE "${WEFT_SWITCH}")

file(GLOB steps CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(step ${steps})
  cmake_path(GET step PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
