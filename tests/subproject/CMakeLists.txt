# A parent that fetches Heddle, with settings that must not reach it, and none of its own disturbed.
cmake_minimum_required(VERSION 3.24)
project(Parent C)
enable_testing()
include(FetchContent)

block()
  add_compile_options(-fsanitize=address)
  add_compile_definitions(bool=broken)
  set(CMAKE_C_FLAGS -std=c89\ -pedantic-errors)
  set(CMAKE_UNITY_BUILD ON)
  FetchContent_Declare(Heddle GIT_REPOSITORY ${URL} GIT_TAG main OVERRIDE_FIND_PACKAGE)
  FetchContent_MakeAvailable(Heddle)
endblock()
set_directory_properties(PROPERTIES COMPILE_OPTIONS "" COMPILE_DEFINITIONS "")

foreach(name CMAKE_BUILD_TYPE CMAKE_C_FLAGS CMAKE_C_STANDARD CMAKE_EXPORT_COMPILE_COMMANDS
             CPACK_GENERATOR)
  if(${name})
    message(FATAL_ERROR "Heddle set its parent's ${name} to ${${name}}")
  endif()
endforeach()

add_subdirectory(../../examples/project project)

add_executable(latch ../../examples/latch.c)
target_link_libraries(latch PRIVATE Heddle::library)
heddle_add_test(NAME latch COMMAND latch)
set_tests_properties(latch PROPERTIES PASS_REGULAR_EXPRESSION "results are in.*confirmed by replay")

add_executable(buggy ../../examples/project/test_tickets.c ../../examples/project/tickets.c)
target_compile_definitions(buggy PRIVATE BUGGY)
heddle_add_test(NAME buggy COMMAND buggy INSTRUMENT)
set_tests_properties(buggy PROPERTIES PASS_REGULAR_EXPRESSION "tickets.c.*confirmed by replay")
