# Inside another project, Heddle is a tool and no part of the product: it is optimised whatever the
# parent's build type, and takes none of the parent's flags. Sanitizers, coverage or link-time
# optimisation would break the runtime. All of this holds only in Heddle's own folders.

foreach(flags C_FLAGS ASM_FLAGS EXE_LINKER_FLAGS SHARED_LINKER_FLAGS INTERPROCEDURAL_OPTIMIZATION)
  set(CMAKE_${flags} "")
  foreach(type ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
    string(TOUPPER ${type} type)
    set(CMAKE_${flags}_${type} "")
    set(CMAKE_${type}_POSTFIX "")
  endforeach()
endforeach()
set(CMAKE_C_FLAGS "-O2 -g -DNDEBUG")
set(CMAKE_UNITY_BUILD OFF)
set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
set(CMAKE_C_CLANG_TIDY "")

foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES LINK_LIBRARIES LINK_OPTIONS)
  set_property(DIRECTORY PROPERTY ${property} "")
endforeach()
