# Writes heddle.1, whose commands, options and strategies are those that `heddle --help` gives.
# Usage: cmake -DHEDDLE=PATH -DVERSION=NUMBER -P manual.cmake

function(read_help result)
  execute_process(COMMAND ${HEDDLE} ${ARGN} --help OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\\" "\\e" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

read_help(overview)
string(REGEX MATCHALL "\n  [a-z]+ " names "${overview}")
foreach(name ${names})
  string(STRIP ${name} name)
  read_help(text ${name})
  string(REPLACE "-" "\\-" text "${text}")
  string(REGEX MATCH "Usage: heddle ${name} ([^\n]*)" usage "${text}")
  string(APPEND SYNOPSIS ".B heddle ${name}\n${CMAKE_MATCH_1}\n.br\n")

  # The list of strategies ends the help of every command that searches.
  if(text MATCHES "^(.*)\n\nStrategies[^\n]*(.*)\n$")
    set(text "${CMAKE_MATCH_1}\n")
    string(REGEX REPLACE "\n  ([^ ]+) +" "\n.TP\n.B \\1\n" STRATEGIES "${CMAKE_MATCH_2}")
    string(REGEX REPLACE "\n   +([^:\n]+): " "\n.br\n.BR \\1 :\n" STRATEGIES "${STRATEGIES}")
  endif()
  string(REGEX REPLACE "\n\nUsage:[^\n]*\n\nOptions:" "" text "${text}")
  string(REGEX REPLACE "\n +((\\\\-., )?[^ ]+( [^ ]+)?) +" "\n.TP\n.B \\1\n" text "${text}")
  string(APPEND COMMANDS ".SS heddle ${name}\n${text}")
endforeach()
string(STRIP "${SYNOPSIS}" SYNOPSIS)
string(STRIP "${COMMANDS}" COMMANDS)
string(STRIP "${STRATEGIES}" STRATEGIES)
configure_file(${CMAKE_CURRENT_LIST_DIR}/heddle.1.in heddle.1 @ONLY)
file(TOUCH heddle.1)
