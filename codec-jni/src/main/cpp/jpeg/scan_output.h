#pragma once

#include <algorithm>
#include <cstring>
#include <functional>

#include "common/bytes.h"

namespace plait::jpeg {

using Sink = std::function<void(ByteView)>;

// Packs bits into bytes, stuffs a zero after each 0xFF, and hands exactly `length` bytes to a sink.
class ScanOutput {
 public:
  ScanOutput(size_t length, const Sink& sink) : left_(length), sink_(sink), buffer_(kCapacity) {}

  // Makes room for one block's codes.
  void reserve() {
    if (size_ > kCapacity - 1024) flush();
  }

  // Takes at most 32 bits.
  void put(uint32_t bits, int count) {
    pending_ = pending_ << count | bits;
    count_ += count;
    if (count_ < 32) return;
    const auto word = static_cast<uint32_t>(pending_ >> (count_ - 32));
    if (((word & 0x7f7f7f7f) + 0x01010101) & word & 0x80808080) {
      put_whole_bytes();
    } else {
      const uint32_t swapped = __builtin_bswap32(word);
      std::memcpy(buffer_.data() + size_, &swapped, 4);
      size_ += 4;
      count_ -= 32;
    }
  }

  // Completes the current byte with the low bits of `padding`, then adds bytes as they are.
  void pad_and_copy(int padding, ByteView bytes) {
    reserve();
    const int spare = (8 - count_ % 8) % 8;
    put(padding & ((1 << spare) - 1), spare);
    put_whole_bytes();
    for (const uint8_t byte : bytes) {
      reserve();
      buffer_[size_++] = byte;
    }
  }

  void flush() {
    require(size_ <= left_, "a piece is longer than its record says");
    left_ -= size_;
    if (size_ > 0) sink_({buffer_.data(), size_});
    size_ = 0;
  }

  // An incomplete last byte is the next piece's to write.
  void finish() {
    put_whole_bytes();
    flush();
    require(left_ == 0, "a piece is shorter than its record says");
  }

 private:
  static constexpr size_t kCapacity = 64 << 10;

  void put_whole_bytes() {
    for (; count_ >= 8; count_ -= 8) {
      const auto byte = static_cast<uint8_t>(pending_ >> (count_ - 8));
      buffer_[size_++] = byte;
      if (byte == 0xff) buffer_[size_++] = 0;
    }
  }

  size_t left_;
  const Sink& sink_;
  Bytes buffer_;
  size_t size_ = 0;
  uint64_t pending_ = 0;
  int count_ = 0;
};

}  // namespace plait::jpeg
