weft_pytest(course_checker test_checker.py)
weft_pytest(course_lessons test_lessons.py)

weft_pytest(course_figures test_figures.py)
set_tests_properties(course_figures PROPERTIES LABELS wide)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  weft_pytest(course_aarch64 test_aarch64.py)
  set_tests_properties(course_aarch64 PROPERTIES LABELS wide)
endif()
