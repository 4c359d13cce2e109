# The kinds of fault that docs/guarantees.md rules out.
weft_gtest(faults apis.cpp machine_test.cpp stacks_test.cpp descriptors_test.cpp timers_test.cpp
           injected_test.cpp model_test.cpp shared_files_test.cpp waits_test.cpp
           registers.S unprobed.cpp LINK kernel_support)
set_target_properties(faults PROPERTIES UNITY_BUILD ON)
set_source_files_properties(unprobed.cpp PROPERTIES COMPILE_OPTIONS -fno-stack-clash-protection)

# `Scale` meets the real system's limits, which an emulator or a memory checker would hit first.
set_tests_properties(faults PROPERTIES TIMEOUT 900 ENVIRONMENT "GTEST_FILTER=-Scale.*:Wide.*")
add_test(NAME faults_at_scale COMMAND faults --gtest_filter=Scale.*)

# The model again, with the trace's small ring wrapping and taking censuses underneath it.
add_custom_target(faults_traced DEPENDS faults)
add_test(NAME faults_traced COMMAND faults --gtest_filter=Model.*_1?)
set_tests_properties(faults_traced PROPERTIES LABELS native ENVIRONMENT
                     "WEFT_TRACE=${CMAKE_CURRENT_BINARY_DIR}/model.trace;WEFT_TRACE_SIZE=64K")

add_test(NAME faults_wide COMMAND faults --gtest_filter=Wide.*:Model.*)
set_tests_properties(faults_wide PROPERTIES LABELS wide ENVIRONMENT
                     "WEFT_TEST_SEEDS=500;WEFT_TEST_SECONDS=600")

weft_pytest(faults_linking test_linking.py
            ENV "CC=${CMAKE_C_COMPILER}" "WEFT_SHARED_LIBRARY=$<TARGET_FILE:weft_shared>")

# Only the wide checks need these programs, and `make matrix` builds them.
foreach(program checked checked_asan)
  add_executable(${program} EXCLUDE_FROM_ALL checked.cpp)
  target_link_libraries(${program} PRIVATE weft::weft)
endforeach()
target_compile_options(checked_asan PRIVATE -fsanitize=address -fno-omit-frame-pointer)
target_link_options(checked_asan PRIVATE -fsanitize=address)
weft_pytest(faults_checkers test_checkers.py ENV "WEFT_PROGRAMS=${CMAKE_CURRENT_BINARY_DIR}")
set_tests_properties(faults_checkers PROPERTIES LABELS wide)

add_subdirectory(mutations)
