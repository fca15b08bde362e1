cmake_minimum_required(VERSION 3.21)
project(Heddle VERSION 0.1.0 LANGUAGES C ASM
        DESCRIPTION "A controlled concurrency tester for C and C++")

option(HEDDLE_STRICT "Treat compiler warnings as errors" OFF)
option(HEDDLE_TESTS "Build Heddle's own tests" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
else()
  include(cmake/Subproject.cmake)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)

# The build tree has the layout of an installation, so heddle finds its runtime in either. Output
# folders are written as $<1:...>, or a generator with several configurations would add to them.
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
add_subdirectory(src/mpi)
add_subdirectory(src/wrappers)
add_dependencies(heddle heddle_library heddle_runtime heddle_wrappers)

# What a parent project sees is what find_package(Heddle) gives.
add_executable(Heddle::heddle ALIAS heddle)
add_library(Heddle::library ALIAS heddle_library)
configure_file(cmake/instrument ${HEDDLE_RUNTIME_DIR}/instrument COPYONLY)
set_property(GLOBAL PROPERTY HEDDLE_LAUNCHER ${PROJECT_BINARY_DIR}/${HEDDLE_RUNTIME_DIR}/instrument)
include(cmake/HeddleTesting.cmake)

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(packaging)
endif()

if(HEDDLE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
