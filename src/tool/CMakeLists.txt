find_package(PkgConfig REQUIRED)
pkg_check_modules(HEDDLE_TOOL REQUIRED IMPORTED_TARGET
  glib-2.0>=2.68 jansson libdw libelf libxxhash)

# Everything but main is a library, so that unit tests can link it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
add_library(heddle_tool STATIC ${sources})
target_link_libraries(heddle_tool PUBLIC heddle_options PkgConfig::HEDDLE_TOOL stdc++)
target_compile_definitions(heddle_tool PRIVATE
  HEDDLE_VERSION="${PROJECT_VERSION}"
  HEDDLE_RUNTIME_DIR="${HEDDLE_RUNTIME_DIR}")

# The assembler includes the page's parts in the executable.
file(GLOB page CONFIGURE_DEPENDS report/page/*)
set_source_files_properties(report/html.c PROPERTIES OBJECT_DEPENDS "${page}"
  COMPILE_DEFINITIONS HEDDLE_PAGE_DIR="${CMAKE_CURRENT_SOURCE_DIR}/report/page")

add_executable(heddle main.c)
target_link_libraries(heddle PRIVATE heddle_tool)
set_target_properties(heddle PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>)

# The compilers are heddle under other names.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
foreach(name heddle-cc heddle-c++)
  file(CREATE_LINK heddle ${PROJECT_BINARY_DIR}/bin/${name} SYMBOLIC)
endforeach()
configure_file(compile/heddle.specs ${PROJECT_BINARY_DIR}/${HEDDLE_RUNTIME_DIR}/heddle.specs
               COPYONLY)
