# Another project that uses Weft: installed, or fetched if WEFT_URL is set.
cmake_minimum_required(VERSION 3.22)
project(consumer C)

if(WEFT_URL)
  include(FetchContent)
  FetchContent_Declare(weft GIT_REPOSITORY "${WEFT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(weft)
else()
  find_package(weft 0.1 REQUIRED)
endif()

add_executable(on_st on_st.c)
target_link_libraries(on_st PRIVATE weft::weft)

if(NOT ONLY_C)
  enable_language(CXX)
  add_executable(native native.cpp)
  target_link_libraries(native PRIVATE weft::weft)
  add_executable(hooked hooked.cpp)
  target_link_libraries(hooked PRIVATE weft::hooks)
endif()
