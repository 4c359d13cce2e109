# Each folder here is one area, with its own CMakeLists.txt.
find_package(GTest REQUIRED)
set(WEFT_TEST_OPTIONS "" CACHE STRING "Compiler options for the GoogleTest programs alone")

# weft_gtest(NAME SOURCE... [LINK library...]): a GoogleTest program, run as one CTest test.
function(weft_gtest name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LINK)
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${name} PRIVATE ${arg_LINK} weft::weft GTest::gtest_main)
  target_compile_options(${name} PRIVATE ${WEFT_TEST_OPTIONS})
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 LABELS native)
endfunction()

# weft_pytest(NAME PATH [EXCEPT file...] [LABEL label] [ENV NAME=value...]): a pytest file or
# folder, run as one CTest test. tests.mk says which make target runs each label.
function(weft_pytest name path)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" LABEL "EXCEPT;ENV")
  cmake_path(ABSOLUTE_PATH path)
  list(TRANSFORM arg_EXCEPT PREPEND "--ignore=${CMAKE_CURRENT_SOURCE_DIR}/")
  add_test(NAME ${name}
           COMMAND "${WEFT_PYTHON}" -m pytest -q -p no:cacheprovider "${path}" ${arg_EXCEPT})
  set(environment "WEFT_BUILD_DIR=${PROJECT_BINARY_DIR}" "WEFT_SOURCE_DIR=${PROJECT_SOURCE_DIR}"
                  "PYTHONPATH=${PROJECT_SOURCE_DIR}/tools" ${arg_ENV})
  set_tests_properties(${name} PROPERTIES
    TIMEOUT 600 LABELS "python;${arg_LABEL}" ENVIRONMENT "${environment}")
endfunction()

file(GLOB areas CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(area ${areas})
  cmake_path(GET area PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
