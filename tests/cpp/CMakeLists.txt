# The code that parses files or walks what they hold, under AddressSanitizer and
# UndefinedBehaviorSanitizer. test_fuzzing.py builds and runs it.
cmake_minimum_required(VERSION 3.26)
project(toptag_fuzz CXX)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
find_package(ROOT REQUIRED COMPONENTS Tree)
find_package(libdeflate REQUIRED)
find_package(pugixml REQUIRED)

set(cpp ${CMAKE_CURRENT_SOURCE_DIR}/../../cpp)
file(GLOB own *.cpp)
file(GLOB simd ${cpp}/src/simd/loops/*.cpp)
file(GLOB tested ${cpp}/src/delphes/*.cpp ${cpp}/src/jets/*.cpp ${cpp}/src/kinematics/*.cpp)
list(FILTER tested EXCLUDE REGEX "/(data_source|event_loop).cpp")
foreach(file base/input_files base/input_name base/patterns base/progress base/remote
    formats/jet_definition inputs/cluster_tree inputs/clusters inputs/constituent_inputs
    inputs/image_frame inputs/track_inputs inputs/trajectory
    inputs/network_inputs scoring/forest simd/dispatch tagger/bdt)
  list(APPEND tested ${cpp}/src/${file}.cpp)
endforeach()

add_executable(fuzz ${own} ${tested} ${simd})
# One translation unit for each layer halves the time of the build.
set_target_properties(fuzz PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set(readers ${tested})
list(FILTER readers INCLUDE REGEX "/src/(delphes|formats)/")
set_source_files_properties(${readers} ${own} PROPERTIES UNITY_GROUP readers)
set(physics ${tested})
list(FILTER physics INCLUDE REGEX "/src/(base|jets|kinematics)/")
set_source_files_properties(${physics} PROPERTIES UNITY_GROUP physics)
target_include_directories(fuzz PRIVATE ${cpp}/include ${cpp}/src)
target_compile_definitions(fuzz PRIVATE _GLIBCXX_ASSERTIONS TOPTAG_BASELINE_ONLY
  TOPTAG_ISA=baseline TOPTAG_ISA_NAME="baseline")
set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
target_compile_options(fuzz PRIVATE -O0 -g1 ${sanitizers})
target_link_options(fuzz PRIVATE ${sanitizers})
target_link_libraries(fuzz ROOT::Tree libdeflate::libdeflate_shared pugixml::pugixml fastjet xxhash
  ${CMAKE_DL_LIBS})
