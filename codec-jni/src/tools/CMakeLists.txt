# Programs for those who work on the codec. docs/jpeg.md says how to run them.
add_executable(train EXCLUDE_FROM_ALL train/train.cpp)
target_compile_options(train PRIVATE -march=native -ffast-math)
target_link_options(train PRIVATE -ffast-math)
target_link_libraries(train PRIVATE jpeg_parser)

foreach(fuzzer parser decoder)
  add_executable(fuzz_${fuzzer} EXCLUDE_FROM_ALL fuzz/${fuzzer}.cpp)
  target_link_options(fuzz_${fuzzer} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${fuzzer} PRIVATE jpeg)
endforeach()
# The model's arithmetic has no branches to discover, and runs far faster without the counters.
foreach(covered jpeg_parser jpeg fuzz_parser fuzz_decoder)
  target_compile_options(${covered} PRIVATE $<$<BOOL:${PLAIT_SANITIZE}>:-fsanitize=fuzzer-no-link>)
endforeach()
