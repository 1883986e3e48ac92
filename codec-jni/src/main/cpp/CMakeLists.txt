# libplait.so: all of Plait's native code. A new part adds its sources to the target `plait`.
cmake_minimum_required(VERSION 3.20)
project(plait LANGUAGES CXX ASM)

option(PLAIT_STRICT "Treat warnings as errors" ON)
option(PLAIT_TOOLS "Define the trainer and the fuzzers too" OFF)
option(PLAIT_SANITIZE "Instrument for libFuzzer, ASan and UBSan (needs Clang)" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(CheckCXXSourceCompiles)
check_cxx_source_compiles("
  #include <bit>
  #include <ranges>
  #include <span>
  int main() { return std::countl_zero(__uint128_t{1} > 0 ? 1U : 2U); }" PLAIT_HAS_CXX20)
if(NOT PLAIT_HAS_CXX20)
  message(FATAL_ERROR "The library needs a 64-bit target and GCC 10, Clang 13 or later.")
endif()
find_path(JNI_HEADERS jni.h HINTS "${JAVA_HOME}/include" "$ENV{JAVA_HOME}/include" REQUIRED)
find_package(Threads REQUIRED)

add_compile_options(-O3 -Wall -Wextra -Wshadow $<$<BOOL:${PLAIT_STRICT}>:-Werror>)
if(PLAIT_SANITIZE)
  add_compile_options(-O2 -g -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()
include_directories(.)

set(weights "${CMAKE_CURRENT_SOURCE_DIR}/model/default.weights" "${CMAKE_CURRENT_SOURCE_DIR}/model/best.weights")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${weights})
file(SIZE "${CMAKE_CURRENT_SOURCE_DIR}/model/default.weights" default_bytes)
file(SIZE "${CMAKE_CURRENT_SOURCE_DIR}/model/best.weights" best_bytes)
set_source_files_properties(model/weights.S PROPERTIES OBJECT_DEPENDS "${weights}")
set_source_files_properties(model/model.cpp PROPERTIES
  COMPILE_DEFINITIONS "PLAIT_DEFAULT_BYTES=${default_bytes};PLAIT_BEST_BYTES=${best_bytes}")

add_library(jpeg_parser STATIC jpeg/finder.cpp jpeg/headers.cpp jpeg/huffman.cpp jpeg/piece.cpp jpeg/scan_reader.cpp)
add_library(jpeg STATIC jpeg/codec.cpp jpeg/scan_writer.cpp model/model.cpp model/rans.cpp model/weights.S)
add_library(model_portable OBJECT model/coder.cpp)
target_compile_options(model_portable PRIVATE -O2 -ftree-vectorize)
target_sources(jpeg PRIVATE $<TARGET_OBJECTS:model_portable>)
target_link_libraries(jpeg PUBLIC jpeg_parser Threads::Threads)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2_options -mavx2 -mbmi -mbmi2 -mpopcnt)
  # The linker keeps the first copy of an inline function that several objects define. This library
  # comes last, so portable code never gets a copy that uses AVX2.
  add_library(model_avx2 STATIC model/coder.cpp)
  target_compile_options(model_avx2 PRIVATE ${avx2_options})
  target_compile_definitions(jpeg PRIVATE PLAIT_HAS_AVX2)
  target_link_libraries(jpeg PUBLIC model_avx2)
endif()

add_library(ifma_emulated OBJECT rsa/ifma.cpp)
target_compile_definitions(ifma_emulated PRIVATE PLAIT_IFMA_EMULATED)
target_compile_options(ifma_emulated PRIVATE -O2 -Wno-psabi)
add_library(rsa STATIC rsa/emulator.cpp $<TARGET_OBJECTS:ifma_emulated>)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_library(ifma OBJECT rsa/ifma.cpp)
  target_compile_options(ifma PRIVATE -mavx512f -mavx512ifma)
  target_sources(rsa PRIVATE $<TARGET_OBJECTS:ifma>)
  target_compile_definitions(rsa PUBLIC PLAIT_HAS_IFMA)
endif()
# The tests build these two.
add_executable(rsa_check EXCLUDE_FROM_ALL ../../tools/rsa/check.cpp)
target_link_libraries(rsa_check PRIVATE rsa -l:libcrypto.so.3)
add_library(stand_in_driver SHARED EXCLUDE_FROM_ALL ../../tools/rsa/stand_in_driver.cpp)
set_target_properties(stand_in_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY stand-in)
target_link_libraries(stand_in_driver PRIVATE rsa)

set(io_sources io/disk.cpp io/ring.cpp)
# The tests of the module `block` build this one.
add_executable(ring_check EXCLUDE_FROM_ALL ../../tools/io/check.cpp ${io_sources})
target_compile_options(ring_check PRIVATE -O0 -g -fsanitize=address,undefined -fno-sanitize-recover=all)
target_link_options(ring_check PRIVATE -fsanitize=address,undefined)

add_library(plait SHARED jni/io.cpp jni/jpeg.cpp jni/rsa.cpp ${io_sources})
target_include_directories(plait SYSTEM PRIVATE "${JNI_HEADERS}" "${JNI_HEADERS}/linux")
target_link_libraries(plait PRIVATE jpeg rsa)
target_link_options(plait PRIVATE -Wl,--no-undefined)

if(PLAIT_TOOLS)
  add_subdirectory(../../tools tools)
endif()
