# These compile with the grader, which keeps what it can in BUILD/practice/ for them all.
foreach(area answers grader gallery quiz rosters submissions class)
  weft_pytest(exercises_${area} test_${area}.py)
endforeach()

weft_pytest(exercises_answers_wide test_answers.py ENV WEFT_WIDE=1)
weft_pytest(exercises_gallery_wide test_gallery.py ENV WEFT_WIDE=1)
weft_pytest(exercises_commands test_commands.py)
weft_pytest(exercises_handout test_handout.py)
set(wide exercises_answers_wide exercises_gallery_wide exercises_commands exercises_handout)

# The project. Its commands share BUILD/mine/kernel and BUILD/plots.
weft_pytest(exercises_kernel_checks test_kernel_checks.py)
weft_pytest(exercises_kernel_commands test_kernel_commands.py)
weft_pytest(exercises_kernel_checks_wide test_kernel_checks.py ENV WEFT_WIDE=1)
weft_pytest(exercises_kernel_programs test_kernel_programs.py)
list(APPEND wide exercises_kernel_checks_wide exercises_kernel_programs)
set_tests_properties(exercises_kernel_commands exercises_kernel_programs
                     PROPERTIES RESOURCE_LOCK own_kernel)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  foreach(area answers gallery kernel_checks)
    weft_pytest(exercises_${area}_aarch64 test_${area}.py ENV WEFT_WIDE=1
                CXX=aarch64-linux-gnu-g++ "WEFT_EMULATOR=qemu-aarch64 -L /usr/aarch64-linux-gnu")
    list(APPEND wide exercises_${area}_aarch64)
  endforeach()
endif()
set_tests_properties(${wide} PROPERTIES LABELS wide TIMEOUT 1800)
