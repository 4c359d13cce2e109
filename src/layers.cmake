# The kernel as a learner steps through it: unoptimised, and a layer at a time. For each LAYER,
# `hooks` included:
#
#   weft_bare_LAYER    links that layer and those before it, but never `inspect`, `task`, `locks` or
#                      `policy`
#   weft_layer_LAYER   the same and, from `sched` on, all of the first two, and from `sync` on all
#                      four. Steps link this. Its property WEFT_OBJECTS lists the object files.

add_library(weft_debug_options INTERFACE)
target_compile_options(weft_debug_options INTERFACE -O0 -g)
target_link_libraries(weft_debug_options INTERFACE weft_headers)

# weft_compile_layer(NAME STATIC|OBJECT LAYER...): a library of those layers' own files. Sets
# `objects`.
function(weft_compile_layer name type)
  weft_layer_sources(sources ${ARGN})
  add_library(${name} ${type} EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(${name} PRIVATE weft_debug_options)
  if(ARGN STREQUAL "base")
    weft_precompile(${name})
  else()
    target_precompile_headers(${name} REUSE_FROM weft_bare_base)
  endif()
  set(objects $<TARGET_OBJECTS:${name}> PARENT_SCOPE)
endfunction()

set(layers ${WEFT_LAYERS} hooks)
list(REMOVE_ITEM layers locks inspect policy task explore)
set(earlier weft_debug_options)
set(prefix "")
foreach(layer ${layers})
  weft_compile_layer(weft_bare_${layer} STATIC ${layer})
  target_link_libraries(weft_bare_${layer} INTERFACE ${earlier})
  set(earlier weft_bare_${layer})
  list(APPEND prefix ${objects})
  add_library(weft_layer_${layer} INTERFACE)
  set_property(TARGET weft_layer_${layer} PROPERTY WEFT_OBJECTS ${prefix})
  target_link_libraries(weft_layer_${layer} INTERFACE weft_bare_${layer})
endforeach()
target_link_libraries(weft_bare_hooks INTERFACE ${CMAKE_DL_LIBS})

# weft_add_beside(NAME FIRST LAYER...): gives those layers to every prefix from FIRST on. As objects:
# nothing refers to the parts that plug themselves in, so a linker would not take them from an archive.
function(weft_add_beside name first)
  weft_compile_layer(${name} OBJECT ${ARGN})
  list(FIND layers ${first} index)
  list(SUBLIST layers ${index} -1 later)
  foreach(layer ${later})
    target_link_libraries(weft_layer_${layer} INTERFACE ${name} ${objects})
    set_property(TARGET weft_layer_${layer} APPEND PROPERTY WEFT_OBJECTS ${objects})
  endforeach()
endfunction()

weft_add_beside(weft_inspect sched inspect task)
weft_add_beside(weft_policy sync locks policy)

# So that `weft explore` works on the steps too. The grader has no use for it.
weft_compile_layer(weft_explore OBJECT explore)
list(FIND layers sync index)
list(SUBLIST layers ${index} -1 later)
foreach(layer ${later})
  target_link_libraries(weft_layer_${layer} INTERFACE weft_explore ${objects})
endforeach()
