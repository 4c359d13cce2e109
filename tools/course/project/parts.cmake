# The parts of the project's grader that no learner's kernel changes. The grader's CMake project
# includes this file.
set(harness "${CMAKE_CURRENT_LIST_DIR}/harness")
set(handout "${checkout}/steps/project")

practice_part(kernel_trace -O0 "${harness}/kernel_trace.cpp")
target_include_directories(kernel_trace PRIVATE "${handout}")

# A handout for a class has no held_back.cpp.
file(GLOB sources CONFIGURE_DEPENDS "${harness}/*.cpp" "${handout}/[0-9]_*/*.cpp")
list(REMOVE_ITEM sources "${harness}/kernel_trace.cpp")
list(POP_FRONT sources first)
practice_part(kernel_checks -O0 "${first}")
target_sources(kernel_checks PRIVATE ${sources})
target_include_directories(kernel_checks PRIVATE "${harness}")
