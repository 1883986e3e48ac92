#!/usr/bin/env bash
# build.sh BUILD-DIR LIBRARY-DIR CMAKE-OPTION...
# Maven runs this. A missing toolchain is not an error: Plait then builds without the library.
set -euo pipefail
build=$1 out=$2
shift 2

mkdir -p "$build"
if ! cmake -S "$(dirname "$0")" -B "$build" "$@" >"$build/configure.log" 2>&1; then
  rm -rf "$out" "$build/CMakeCache.txt"
  echo "[WARNING] Building without the native library, so JPEGs will not be recompressed. It needs CMake 3.20," \
    "make and a C++20 compiler (Debian: apt-get install cmake make g++). The cause is in $build/configure.log."
  exit 0
fi
cmake --build "$build" --target plait --parallel "$(nproc)"
mkdir -p "$out"
cp -p "$build/libplait.so" "$out/"
