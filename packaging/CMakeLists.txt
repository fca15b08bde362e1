# All that is installed. Heddle finds its parts relative to bin/heddle, so the layout is fixed.
include(CMakePackageConfigHelpers)
set(bin ${PROJECT_BINARY_DIR}/bin)
set(runtime ${PROJECT_BINARY_DIR}/${HEDDLE_RUNTIME_DIR})
set(here ${CMAKE_CURRENT_BINARY_DIR})

set_target_properties(heddle_library PROPERTIES EXPORT_NAME library)
install(TARGETS heddle heddle_library EXPORT HeddleTargets
        RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(FILES ${bin}/heddle-cc ${bin}/heddle-c++ DESTINATION bin)
install(TARGETS heddle_runtime heddle_wrappers DESTINATION ${HEDDLE_RUNTIME_DIR})
if(TARGET heddle_mpi)
  install(TARGETS heddle_mpi DESTINATION ${HEDDLE_RUNTIME_DIR})
endif()
install(FILES ${runtime}/heddle.specs ${runtime}/builtins.h DESTINATION ${HEDDLE_RUNTIME_DIR})
install(DIRECTORY ${runtime}/overlay DESTINATION ${HEDDLE_RUNTIME_DIR})
install(PROGRAMS ${runtime}/instrument DESTINATION ${HEDDLE_RUNTIME_DIR})
install(DIRECTORY ../include/heddle DESTINATION include)

# For find_package and pkg-config
configure_package_config_file(HeddleConfig.cmake.in HeddleConfig.cmake
  INSTALL_DESTINATION lib/cmake/Heddle PATH_VARS HEDDLE_RUNTIME_DIR NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(HeddleConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT HeddleTargets NAMESPACE Heddle:: DESTINATION lib/cmake/Heddle)
install(FILES ${here}/HeddleConfig.cmake ${here}/HeddleConfigVersion.cmake
              ../cmake/HeddleTesting.cmake DESTINATION lib/cmake/Heddle)
configure_file(heddle.pc.in heddle.pc @ONLY)
install(FILES ${here}/heddle.pc DESTINATION lib/pkgconfig)

# For people
add_custom_command(OUTPUT heddle.1
  COMMAND ${CMAKE_COMMAND} -DHEDDLE=$<TARGET_FILE:heddle> -DVERSION=${PROJECT_VERSION}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/manual.cmake
  DEPENDS heddle manual.cmake heddle.1.in VERBATIM)
add_custom_target(heddle_manual ALL DEPENDS heddle.1)
install(FILES ${here}/heddle.1 DESTINATION share/man/man1)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME heddle)
install(FILES ../README.md ../CHANGELOG.md DESTINATION share/doc/heddle)
install(FILES ../LICENSE DESTINATION share/doc/heddle RENAME copyright)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/heddle)

# For `cpack`
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The Heddle developers")
set(CPACK_PACKAGE_DESCRIPTION
  "Heddle runs a threaded program under a scheduler of its own until one schedule\n"
  "fails. It then shrinks that schedule, explains it and replays it on demand.")
string(JOIN "" CPACK_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc (>= 4:12) | clang (>= 1:14), g++ (>= 4:12) | clang (>= 1:14)")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS gdb)
if(TARGET heddle_mpi)
  find_package(MPI QUIET COMPONENTS C)
  configure_file(optional_mpi.cmake.in optional_mpi.cmake @ONLY)
  set(CPACK_PROJECT_CONFIG_FILE ${here}/optional_mpi.cmake)
endif()
include(CPack)
