cmake_minimum_required(VERSION 3.26)
project(toptag VERSION ${SKBUILD_PROJECT_VERSION} LANGUAGES CXX)

option(TOPTAG_WITH_ROOT "Build the parts that need ROOT and FastJet" ON)
set(TOPTAG_INSTALL_HINT "Install the packages of environment.yml from conda-forge, or use ./run.")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
set(CMAKE_INSTALL_RPATH "$ORIGIN;$ORIGIN/lib")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# Without fused multiply-adds, every instruction set clusters alike.
add_compile_options(-Wall -ffp-contract=off -fno-math-errno -fno-semantic-interposition)
add_compile_definitions(TOPTAG_VERSION="${PROJECT_VERSION}")
include_directories(cpp/include cpp/src)

find_package(Python COMPONENTS Interpreter Development.Module REQUIRED)
find_package(pybind11 CONFIG REQUIRED)

find_path(JSON_INCLUDE_DIR nlohmann/json.hpp PATH_SUFFIXES nlohmann_json/include REQUIRED)
include_directories(SYSTEM ${JSON_INCLUDE_DIR})

# Each folder of cpp/src is a library that links only to those BELOW it.
function(add_layer folder)
  cmake_parse_arguments(layer "" "" "BELOW;USES" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS cpp/src/${folder}/*.cpp)
  add_library(${folder} SHARED ${sources})
  set_target_properties(${folder} PROPERTIES OUTPUT_NAME toptag_${folder})
  target_link_libraries(${folder} PUBLIC ${layer_BELOW} PRIVATE ${layer_USES})
  target_link_options(${folder} PRIVATE LINKER:--no-undefined)
  install(TARGETS ${folder} DESTINATION toptag/lib)
endfunction()

function(add_extension name layer)
  file(GLOB sources CONFIGURE_DEPENDS cpp/bindings/${name}*.cpp)
  pybind11_add_module(_${name} ${sources})
  target_link_libraries(_${name} PRIVATE ${layer})
  install(TARGETS _${name} DESTINATION toptag)
endfunction()

function(add_instruction_set name)
  file(GLOB sources CONFIGURE_DEPENDS cpp/src/simd/loops/*.cpp)
  add_library(simd_${name} OBJECT ${sources})
  target_compile_definitions(simd_${name} PRIVATE TOPTAG_ISA=${name} TOPTAG_ISA_NAME="${name}")
  target_compile_options(simd_${name} PRIVATE -O3 ${ARGN})  # In debug builds too.
  target_link_libraries(simd PRIVATE simd_${name})
endfunction()

add_layer(base USES ${CMAKE_DL_LIBS})
add_layer(simd)
add_layer(kinematics BELOW simd)
add_layer(formats BELOW base)
add_layer(inputs BELOW formats kinematics)
add_layer(scoring BELOW inputs)
add_instruction_set(baseline)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_instruction_set(avx2 -march=x86-64-v3)
  add_instruction_set(avx512 -march=x86-64-v4 -mprefer-vector-width=512)
  add_instruction_set(avx512bf16 -march=x86-64-v4 -mprefer-vector-width=512 -mavx512bf16)
endif()
set_source_files_properties(cpp/src/simd/loops/messages.cpp cpp/src/simd/loops/winograd.cpp
  PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
add_extension(base scoring)
find_package(OpenMP REQUIRED)
target_link_libraries(_base PRIVATE OpenMP::OpenMP_CXX)

install(DIRECTORY cards/ benchmarks/studies/ DESTINATION toptag/cards
  FILES_MATCHING PATTERN *.tcl PATTERN *.toml PATTERN ML-based-toptaggers EXCLUDE)

install(DIRECTORY pretrained DESTINATION toptag)

if(NOT TOPTAG_WITH_ROOT)
  return()
endif()

find_package(ROOT 6.36 QUIET COMPONENTS Tree ROOTDataFrame TMVA)
if(NOT ROOT_FOUND)
  message(FATAL_ERROR "toptag needs ROOT 6.36 or later, with TMVA. ${TOPTAG_INSTALL_HINT} "
    "For networks alone, build with -C cmake.define.TOPTAG_WITH_ROOT=OFF.")
endif()
include(cmake/PrivateFastJet.cmake)
find_package(libdeflate REQUIRED)
find_package(onnxruntime REQUIRED)
find_package(pugixml REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
set(CMAKE_CXX_STANDARD 23)

# Without XRootD, all but root:// URLs works. The library is loaded for the first of them.
find_library(XROOTD_CLIENT XrdCl)
find_path(XROOTD_INCLUDE_DIR XrdCl/XrdClFile.hh PATH_SUFFIXES xrootd)
if(XROOTD_CLIENT AND XROOTD_INCLUDE_DIR)
  add_layer(xrootd BELOW base USES ${XROOTD_CLIENT})
  target_include_directories(xrootd SYSTEM PRIVATE ${XROOTD_INCLUDE_DIR})
endif()

add_layer(jets BELOW formats kinematics USES toptag_fastjet)
add_layer(tagger BELOW jets scoring
  USES libdeflate::libdeflate_shared pugixml::pugixml onnxruntime::onnxruntime)
add_layer(delphes BELOW jets ROOT::Tree ROOT::ROOTDataFrame
  USES libdeflate::libdeflate_shared ${XXHASH_LIBRARY})
add_layer(jobs BELOW delphes tagger USES libdeflate::libdeflate_shared)
set_target_properties(jobs PROPERTIES OUTPUT_NAME toptag)
# Apart from the other jobs, so that they do not wait for TMVA to load.
add_layer(tmva BELOW base USES ROOT::TMVA)
add_extension(core jobs)
add_extension(tmva tmva)
install(DIRECTORY cpp/include macros DESTINATION toptag)
install(FILES cmake/toptagConfig.cmake DESTINATION toptag/lib/cmake/toptag)

# Without Delphes and Pythia, all but simulation works.
find_library(DELPHES_LIBRARY Delphes)
find_library(PYTHIA_LIBRARY pythia8)
if(DELPHES_LIBRARY AND PYTHIA_LIBRARY)
  file(GLOB sources CONFIGURE_DEPENDS cpp/programs/*.cpp)
  add_executable(toptag-simulate ${sources})
  target_link_libraries(toptag-simulate ${DELPHES_LIBRARY} ${PYTHIA_LIBRARY} ROOT::Tree ROOT::EG ROOT::Physics)
  install(TARGETS toptag-simulate DESTINATION toptag/lib)
endif()
