# `weft quiz --answer` runs this, so an installed Weft has it in libexec/weft/.
add_executable(weft_quiz_runner runner.cpp)
target_link_libraries(weft_quiz_runner PRIVATE weft::weft)
