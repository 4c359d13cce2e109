# Policies, weft::work, and the textbook's locks.
weft_gtest(policy policies_test.cpp locks_test.cpp LINK kernel_support)
set_target_properties(policy PROPERTIES UNITY_BUILD ON)

add_executable(jobs jobs.cpp)
target_link_libraries(jobs PRIVATE weft::weft)
target_compile_options(jobs PRIVATE "$<$<CONFIG:RelWithDebInfo>:-O0;-g1>")
weft_pytest(policy_schedules .)

foreach(policy rr priority mlfq fair random)
  set(settings "WEFT_POLICY=${policy};WEFT_SLICE=200us")
  add_test(NAME policy_model_${policy} COMMAND faults --gtest_filter=Model.*)
  set_tests_properties(policy_model_${policy} PROPERTIES ENVIRONMENT "${settings}")
endforeach()
