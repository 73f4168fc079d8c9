cmake_minimum_required(VERSION 3.26)
project(baselines LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_BUILD_TYPE Release)
add_compile_options(-march=native)
find_package(ROOT REQUIRED COMPONENTS TreePlayer TMVA)

add_executable(plain_loop plain_loop.cpp)
target_link_libraries(plain_loop ROOT::TreePlayer fastjet fastjettools fastjetcontribfragile)
add_executable(tmva_reader tmva_reader.cpp)
target_link_libraries(tmva_reader ROOT::TMVA)
