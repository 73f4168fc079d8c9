# Defines toptag_fastjet: a copy of libfastjet whose namespace is renamed to toptag_fj.
#
# libDelphes exports a FastJet of its own, with another ABI. In one process the two would call each
# other's functions and abort, whichever is loaded first.

find_path(FASTJET_INCLUDE_DIR fastjet/ClusterSequence.hh)
find_library(FASTJET_LIBRARY libfastjet.so)
find_program(PATCHELF patchelf)
if(NOT FASTJET_INCLUDE_DIR OR NOT FASTJET_LIBRARY OR NOT PATCHELF)
  message(FATAL_ERROR "toptag needs FastJet and patchelf 0.18 or later. ${TOPTAG_INSTALL_HINT}")
endif()

set(private_fastjet "${CMAKE_CURRENT_BINARY_DIR}/libtoptag_fastjet.so")
if("${FASTJET_LIBRARY}" IS_NEWER_THAN "${private_fastjet}")
  execute_process(
    COMMAND "${CMAKE_NM}" --dynamic --defined-only "${FASTJET_LIBRARY}"
    OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[A-Za-z0-9_]*7fastjet[A-Za-z0-9_]*" symbols "${listing}")
  set(renames "")
  foreach(symbol IN LISTS symbols)
    string(REPLACE "7fastjet" "9toptag_fj" renamed "${symbol}")
    string(APPEND renames "${symbol} ${renamed}\n")
  endforeach()
  file(WRITE "${private_fastjet}.renames" "${renames}")
  execute_process(
    COMMAND "${PATCHELF}" --rename-dynamic-symbols "${private_fastjet}.renames"
            --output "${private_fastjet}.new" "${FASTJET_LIBRARY}" COMMAND_ERROR_IS_FATAL ANY)
  execute_process(
    COMMAND "${PATCHELF}" --set-soname libtoptag_fastjet.so "${private_fastjet}.new"
    COMMAND_ERROR_IS_FATAL ANY)
  file(RENAME "${private_fastjet}.new" "${private_fastjet}")
endif()

add_library(toptag_fastjet SHARED IMPORTED)
set_target_properties(toptag_fastjet PROPERTIES
  IMPORTED_LOCATION "${private_fastjet}"
  INTERFACE_INCLUDE_DIRECTORIES "${FASTJET_INCLUDE_DIR}"
  INTERFACE_COMPILE_DEFINITIONS fastjet=toptag_fj)
install(PROGRAMS "${private_fastjet}" DESTINATION toptag/lib)
