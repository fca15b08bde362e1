file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.S)
add_library(heddle_runtime SHARED ${sources})
target_link_libraries(heddle_runtime PRIVATE heddle_options)

# Wrappers replace libc's own functions, so they must not be fortified, and they must be unwindable.
target_compile_options(heddle_runtime PRIVATE
  -U_FORTIFY_SOURCE -fvisibility=hidden -fno-plt -fno-stack-protector -fcf-protection=none
  -fasynchronous-unwind-tables -fno-strict-aliasing -fno-delete-null-pointer-checks -mpopcnt
  -mno-red-zone)

# `initfirst` puts the constructors of every other library under control. The unwinder is linked
# in, so that the runtime imports only libc.
target_link_options(heddle_runtime PRIVATE -static-libgcc
  LINKER:-z,initfirst LINKER:-z,now LINKER:-z,defs LINKER:-z,noexecstack LINKER:-Bsymbolic
  LINKER:-T,${CMAKE_CURRENT_SOURCE_DIR}/machine/run_state.ld)

set_target_properties(heddle_runtime PROPERTIES
  OUTPUT_NAME heddle-runtime
  LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/${HEDDLE_RUNTIME_DIR}>
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/machine/run_state.ld)

# The race detector follows frame pointers from its own code into the program's.
file(GLOB memory_sources CONFIGURE_DEPENDS memory/*.c)
set_source_files_properties(${memory_sources} PROPERTIES
  COMPILE_OPTIONS "-fno-omit-frame-pointer;-momit-leaf-frame-pointer")
