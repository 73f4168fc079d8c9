cmake_minimum_required(VERSION 3.26)
project(baselines LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_BUILD_TYPE Release)
add_compile_options(-march=native)
find_package(ROOT REQUIRED COMPONENTS TreePlayer TMVA ROOTDataFrame)
find_package(toptag REQUIRED)

add_executable(plain_loop plain_loop.cpp)
target_link_libraries(plain_loop ROOT::TreePlayer fastjet fastjettools fastjetcontribfragile)
add_executable(tmva_reader tmva_reader.cpp)
target_link_libraries(tmva_reader ROOT::TMVA)
add_executable(frame_sum frame_sum.cpp)
target_link_libraries(frame_sum toptag::toptag ROOT::ROOTDataFrame)

# It calls a class that is not public, and so needs the sources' headers.
add_executable(antikt_jets antikt_jets.cpp)
target_include_directories(antikt_jets PRIVATE ../../cpp/include ../../cpp/src)
target_compile_options(antikt_jets PRIVATE -ffp-contract=off)
target_link_libraries(antikt_jets ${toptag_DIR}/../../libtoptag_jets.so fastjet)
