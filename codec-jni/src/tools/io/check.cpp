// ring_check DISK direct|buffered: drives a ring under ASan and UBSan. It overwrites the disk's
// first 4 MiB.
#include <array>
#include <cstdio>
#include <cstring>
#include <memory>
#include <stdexcept>

#include "io/ring.h"

namespace {

using plait::io::Completion;
using plait::io::Operation;
using plait::io::Ring;

constexpr int kDepth = 32;
constexpr uint32_t kLength = plait::io::kMaxTransferBytes;

struct alignas(4096) Memory {
  std::array<std::array<char, kLength>, kDepth> parts;
};

void expect(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(what);
}

// Reaps into less room than there are operations, so that some have to wait.
void finish(Ring& ring, size_t operations, int32_t result) {
  std::array<Completion, 5> done{};
  while (operations > 0) {
    const size_t count = ring.turn(done, true);
    for (size_t i = 0; i < count; i++) expect(done[i].result == result, "An operation failed");
    operations -= count;
  }
}

void transfer(Ring& ring, Operation operation, Memory& memory) {
  for (int i = 0; i < kDepth; i++) {
    ring.prepare(operation, uint64_t{kLength} * i, memory.parts[i].data(), kLength, i);
  }
  finish(ring, kDepth, kLength);
}

void check(const plait::io::Disk& disk) {
  Ring ring(disk, kDepth);
  const auto written = std::make_unique<Memory>();
  const auto read = std::make_unique<Memory>();
  // Several rounds, so that both queues wrap.
  for (int round = 1; round <= 3; round++) {
    for (int i = 0; i < kDepth; i++) written->parts[i].fill(static_cast<char>(round * kDepth + i));
    transfer(ring, Operation::kWrite, *written);
    ring.prepare(Operation::kSync, 0, nullptr, 0, 0);
    finish(ring, 1, 0);
    ring.prepare(Operation::kRelease, uint64_t{kLength} * round, nullptr, kLength, 0);
    finish(ring, 1, 0);
    written->parts[round].fill(0);
    if (!disk.is_nvme()) {
      written->parts[0].fill('x');
      expect(disk.write_now(0, written.get(), kLength) == kLength,
             "A write without the ring failed");
    }
    transfer(ring, Operation::kRead, *read);
    expect(std::memcmp(read.get(), written.get(), sizeof(Memory)) == 0, "Other bytes came back");
  }
  try {
    ring.prepare(Operation::kRead, disk.bytes() - 512, read.get(), 4096, 0);
  } catch (const std::out_of_range&) {
    return;
  }
  expect(false, "A read beyond the end was taken");
}

}  // namespace

int main(int count, char** arguments) {
  try {
    expect(count == 3, "Usage: ring_check DISK direct|buffered");
    check(plait::io::Disk(arguments[1], std::strcmp(arguments[2], "direct") == 0));
    std::puts("The ring works.");
    return 0;
  } catch (const std::exception& failure) {
    std::puts(failure.what());
    return 1;
  }
}
