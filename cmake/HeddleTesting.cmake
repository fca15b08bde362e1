# The functions that Heddle gives to CMake projects: see docs/integration.md.

# heddle_instrument(TARGET...)
function(heddle_instrument)
  if(CMAKE_VERSION VERSION_LESS 3.21)
    message(FATAL_ERROR "heddle_instrument needs CMake 3.21 or later")
  endif()
  get_property(launcher GLOBAL PROPERTY HEDDLE_LAUNCHER)
  foreach(target IN LISTS ARGN)
    set_target_properties(${target} PROPERTIES
      C_COMPILER_LAUNCHER "${launcher}" CXX_COMPILER_LAUNCHER "${launcher}"
      C_LINKER_LAUNCHER "${launcher}" CXX_LINKER_LAUNCHER "${launcher}")
    add_dependencies(${target} Heddle::heddle)

    # Whatever links an instrumented library needs the hooks. CMake does not see a change of
    # launcher, so the definition is also what rebuilds a target that was plain before.
    set_property(TARGET ${target} APPEND PROPERTY
      INTERFACE_LINK_LIBRARIES $<BUILD_INTERFACE:Heddle::library>)
    set_property(TARGET ${target} APPEND PROPERTY COMPILE_DEFINITIONS HEDDLE_INSTRUMENTED)
  endforeach()
endfunction()

# heddle_add_test(NAME name COMMAND program [ARG...] [INSTRUMENT] [OPTIONS option...]
#                 [WORKING_DIRECTORY folder])
function(heddle_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 test INSTRUMENT "NAME;WORKING_DIRECTORY" "COMMAND;OPTIONS")
  if(DEFINED test_UNPARSED_ARGUMENTS OR NOT DEFINED test_NAME OR NOT DEFINED test_COMMAND)
    message(FATAL_ERROR "usage: heddle_add_test(NAME name COMMAND program [ARG...] [INSTRUMENT] "
                        "[OPTIONS option...] [WORKING_DIRECTORY folder])")
  endif()

  list(GET test_COMMAND 0 program)
  if(TARGET "${program}")
    if(test_INSTRUMENT)
      heddle_instrument(${program})
    endif()
    get_target_property(original ${program} ALIASED_TARGET)
    if(NOT original)
      add_dependencies(${program} Heddle::heddle)
    endif()
    string(LENGTH "${program}" length)
    string(SUBSTRING "${test_COMMAND}" ${length} -1 arguments)
    set(test_COMMAND "$<TARGET_FILE:${program}>${arguments}")
  elseif(test_INSTRUMENT)
    message(FATAL_ERROR "heddle_add_test: INSTRUMENT needs a target, and ${program} is none")
  endif()

  # Each test has a folder of its own for its traces.
  if(NOT HEDDLE_OUT)
    set(HEDDLE_OUT "${CMAKE_BINARY_DIR}/heddle-out")
  endif()
  string(REGEX REPLACE "[^A-Za-z0-9_.+-]" "_" folder "${test_NAME}")
  separate_arguments(common UNIX_COMMAND "${HEDDLE_OPTIONS}")

  # CTest spreads tests over the cores, so each takes one.
  add_test(NAME "${test_NAME}"
    COMMAND Heddle::heddle test --jobs 1 --out "${HEDDLE_OUT}/${folder}" ${test_OPTIONS} ${common}
            -- ${test_COMMAND}
    WORKING_DIRECTORY "${test_WORKING_DIRECTORY}")
  set_tests_properties("${test_NAME}" PROPERTIES LABELS heddle)
endfunction()
