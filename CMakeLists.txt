cmake_minimum_required(VERSION 3.20)
project(Heddle VERSION 0.1.0 LANGUAGES C ASM
        DESCRIPTION "A controlled concurrency tester for C and C++")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
option(HEDDLE_STRICT "Treat compiler warnings as errors" OFF)
string(COMPARE EQUAL "${PROJECT_SOURCE_DIR}" "${CMAKE_SOURCE_DIR}" top_level)
option(HEDDLE_TESTS "Build Heddle's own tests" ${top_level})

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the layout of an installation, so heddle finds its runtime in either.
set(HEDDLE_RUNTIME_DIR lib/heddle)

add_library(heddle_options INTERFACE)
target_include_directories(heddle_options INTERFACE src include)
target_compile_definitions(heddle_options INTERFACE _GNU_SOURCE)
target_compile_options(heddle_options INTERFACE
  $<$<COMPILE_LANGUAGE:C>:-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                          -Wformat=2 -Wundef -Wvla -Wwrite-strings>
  $<$<BOOL:${HEDDLE_STRICT}>:-Werror>)

add_subdirectory(src/library)
add_subdirectory(src/runtime)
add_subdirectory(src/tool)
add_subdirectory(src/wrappers)

if(HEDDLE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
