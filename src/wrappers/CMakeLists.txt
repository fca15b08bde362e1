# With no debug information, reports take its frames for a library's and point at their callers.
add_library(heddle_wrappers STATIC wrappers.c)
target_link_libraries(heddle_wrappers PRIVATE heddle_options)
target_compile_options(heddle_wrappers PRIVATE
  -g0 -U_FORTIFY_SOURCE -fPIC -fvisibility=hidden -fno-plt -fno-builtin -fno-lto
  -fno-omit-frame-pointer)

set_target_properties(heddle_wrappers PROPERTIES
  OUTPUT_NAME heddle-wrappers
  ARCHIVE_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/${HEDDLE_RUNTIME_DIR}>)

configure_file(builtins.h ${PROJECT_BINARY_DIR}/${HEDDLE_RUNTIME_DIR}/builtins.h COPYONLY)
configure_file(overlay/bits/c++config.h
  ${PROJECT_BINARY_DIR}/${HEDDLE_RUNTIME_DIR}/overlay/bits/c++config.h COPYONLY)
