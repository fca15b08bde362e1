find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(heddle_library SHARED ${sources})
target_link_libraries(heddle_library PRIVATE heddle_options Threads::Threads)
target_include_directories(heddle_library INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)

# Under test the runtime replaces what native/ exports, so calls to it must stay interposable.
target_compile_options(heddle_library PRIVATE
  -fvisibility=hidden -fsemantic-interposition -fno-plt -fasynchronous-unwind-tables)
target_link_options(heddle_library PRIVATE LINKER:-z,now LINKER:-z,noexecstack LINKER:-z,nodelete)

set_target_properties(heddle_library PROPERTIES
  OUTPUT_NAME heddle
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include/heddle ${PROJECT_BINARY_DIR}/include/heddle SYMBOLIC)
