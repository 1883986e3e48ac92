#!/usr/bin/env bash
# fuzz.sh parser|decoder SECONDS: runs a fuzzer under ASan and UBSan. Run the module's tests first.
# Its corpus, and any input that fails, are kept in codec-jni/target/fuzz.
set -euo pipefail
cd "$(dirname "$0")/../.."
fuzzer=${1:?parser or decoder} seconds=${2:?seconds} work=target/fuzz

mkdir -p $work/{parser,decoder}
cmake -S src/main/cpp -B $work/build -DCMAKE_CXX_COMPILER=clang++ -DPLAIT_TOOLS=ON -DPLAIT_SANITIZE=ON \
  -DJAVA_HOME="$(dirname "$(dirname "$(readlink -f "$(command -v javac)")")")" >/dev/null
cmake --build $work/build --target fuzz_parser fuzz_decoder --parallel "$(nproc)" >/dev/null
java -cp target/test-classes dev.plait.codec.Samples $work/parser
PLAIT_SEEDS=$work/decoder $work/build/tools/fuzz_parser -artifact_prefix=$work/ $work/parser/*.jpg 2>&1 | tail -n 3
"$work/build/tools/fuzz_$fuzzer" -max_total_time="$seconds" -max_len=16384 -timeout=60 -malloc_limit_mb=256 \
  -entropic_scale_per_exec_time=1 -artifact_prefix=$work/ "$work/$fuzzer"
