#!/usr/bin/env bash
# Runs clang-format and clang-tidy on all native code.
set -euo pipefail
cd "$(dirname "$0")/../.."

find src \( -name '*.cpp' -o -name '*.h' -o -name '*.cu' \) -exec clang-format --dry-run --Werror {} +
cmake -S src/main/cpp -B target/lint -DPLAIT_TOOLS=ON \
  -DJAVA_HOME="$(dirname "$(dirname "$(readlink -f "$(command -v javac)")")")" >/dev/null
find "$PWD/src" -name '*.cpp' -print0 | xargs -0 -n 1 -P "$(nproc)" clang-tidy --quiet -p target/lint
