find_package(MPI QUIET COMPONENTS C)
if(NOT MPI_C_FOUND)
  message(STATUS "There is no MPI here, so heddle will refuse --mpi")
  return()
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(HEDDLE_GLIB REQUIRED IMPORTED_TARGET glib-2.0)
add_library(heddle_mpi MODULE transport.c)
target_link_libraries(heddle_mpi PRIVATE heddle_options MPI::MPI_C PkgConfig::HEDDLE_GLIB)
set_target_properties(heddle_mpi PROPERTIES
  OUTPUT_NAME heddle-mpi
  LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/${HEDDLE_RUNTIME_DIR}>)
