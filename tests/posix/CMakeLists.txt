add_executable(posix_native native.cpp)
target_link_libraries(posix_native PRIVATE weft::weft)

# The tests compile these with `weft cc`. They are listed here for clang-tidy and editors.
file(GLOB programs CONFIGURE_DEPENDS bare_fork.c programs/*.c programs/*.cpp)
add_library(posix_programs OBJECT EXCLUDE_FROM_ALL ${programs})
target_compile_options(posix_programs PRIVATE -UNDEBUG -Wno-unused-parameter)

set(library "WEFT_POSIX_LIBRARY=$<TARGET_FILE:weft_posix>")
weft_pytest(posix_pairs test_pairs.py ENV ${library} CC=gcc CXX=g++)
weft_pytest(posix_commands test_commands.py ENV ${library} CC=gcc CXX=g++)
weft_pytest(posix_pairs_clang test_pairs.py LABEL wide ENV ${library} CC=clang CXX=clang++)
