# cmake -B build -DCMAKE_C_COMPILER=clang-19 -DENZYME=/path/to/ClangEnzyme-19.so \
#       "-DCMAKE_C_COMPILER_LAUNCHER=analyze;cc"
#
# The launcher is the only change. Nothing in this file knows of it.
cmake_minimum_required(VERSION 3.20)
project(network C)

set(ENZYME "" CACHE FILEPATH "Enzyme's plug-in")
add_executable(network ../network.c)
target_compile_options(network PRIVATE -O2 -fno-math-errno "-fpass-plugin=${ENZYME}")
target_link_libraries(network PRIVATE m)
