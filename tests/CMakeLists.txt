# Each file in unit/, programs/ and cli/ is one test: see README.md here.
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

function(add_heddle_test file)
  string(REGEX REPLACE "\\.[a-z]+$" "" name ${file})
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 180 ENVIRONMENT
    "HEDDLE=${PROJECT_BINARY_DIR}/bin/heddle;PYTHONDONTWRITEBYTECODE=1")
endfunction()

file(GLOB units CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} unit/*.c)
foreach(file ${units})
  get_filename_component(stem ${file} NAME_WE)
  add_executable(unit_${stem} ${file})
  target_link_libraries(unit_${stem} PRIVATE heddle_tool PkgConfig::CMOCKA)
  add_heddle_test(${file} unit_${stem})
endforeach()

file(GLOB_RECURSE programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     programs/*.c programs/*.cpp programs/*.rs)
foreach(file ${programs})
  add_heddle_test(${file} ${Python3_EXECUTABLE} run_program.py ${file})
endforeach()

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cli/test_*.py)
foreach(file ${scripts})
  add_heddle_test(${file} ${Python3_EXECUTABLE} -m unittest ${file})
endforeach()
