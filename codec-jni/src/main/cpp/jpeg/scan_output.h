#pragma once

#include <cstring>
#include <functional>

#include "common/bytes.h"

namespace plait::jpeg {

using Sink = std::function<void(ByteView)>;

// Packs bits into bytes without a branch. It writes up to 8 bytes beyond its end.
struct BitPacker {
  uint8_t* end = nullptr;
  uint64_t pending = 0;
  unsigned count = 0;

  // Takes at most 32 bits.
  void put(uint32_t bits, int length) {
    pending = pending << length | bits;
    count += length;
    const uint64_t swapped = __builtin_bswap64(pending << (-count % 64));
    std::memcpy(end, &swapped, sizeof swapped);
    end += count / 8;
    count %= 8;
  }
};

// Stuffs a zero after each 0xFF of the packed bits, and hands exactly `length` bytes to a sink.
class ScanOutput {
 public:
  ScanOutput(size_t length, const Sink& sink)
      : left_(length), sink_(sink), packed_(kPacked + 1024) {
    bits.end = packed_.data();
  }

  // Makes room for one block's codes.
  void reserve() {
    if (bits.end >= packed_.data() + kPacked) stuff();
  }

  // Completes the current byte with the low bits of `padding`, then adds bytes as they are.
  void pad_and_copy(int padding, ByteView bytes) {
    const int spare = static_cast<int>(-bits.count % 8);
    bits.put(padding & ((1 << spare) - 1), spare);
    stuff();
    ready_.insert(ready_.end(), bytes.begin(), bytes.end());
  }

  // An incomplete byte stays behind. The last one is the next piece's to write.
  void flush() {
    stuff();
    deliver();
  }

  void finish() {
    flush();
    require(left_ == 0, "a piece is shorter than its record says");
  }

  BitPacker bits;

 private:
  static constexpr size_t kPacked = 8 << 10;
  static constexpr size_t kReady = 48 << 10;

  void stuff() {
    for (const uint8_t* at = packed_.data(); at < bits.end;) {
      const auto* found = static_cast<const uint8_t*>(std::memchr(at, 0xff, bits.end - at));
      const uint8_t* next = found == nullptr ? bits.end : found + 1;
      ready_.insert(ready_.end(), at, next);
      if (found != nullptr) ready_.push_back(0);
      at = next;
    }
    bits.end = packed_.data();
    if (ready_.size() >= kReady) deliver();
  }

  void deliver() {
    require(ready_.size() <= left_, "a piece is longer than its record says");
    left_ -= ready_.size();
    if (!ready_.empty()) sink_(ready_);
    ready_.clear();
  }

  size_t left_;
  const Sink& sink_;
  Bytes packed_;
  Bytes ready_;
};

}  // namespace plait::jpeg
