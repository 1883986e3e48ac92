// The arithmetic coder: range asymmetric numeral systems (Duda, 2013), with four states that take
// turns so that a processor can work on four symbols at once. Bits that have no use for a model
// travel beside it.
#pragma once

#include <array>
#include <cstring>
#include <memory>
#include <vector>

#include "common/bytes.h"
#include "model/prior.h"

namespace plait::model {

// The lanes that hold blocks.
struct Span {
  int first = 0;
  int end = 0;

  // Nearly every span is full, and gets a loop that can be unrolled.
  template <typename Visit>
  void for_each(const Visit& visit) const {
    if (end - first == 16) {
#pragma GCC unroll 16
      for (int i = 0; i < 16; ++i) visit(i);
    } else {
      for (int i = first; i < end; ++i) visit(i);
    }
  }
};

struct Interval {
  uint16_t start;
  uint16_t size;
};

constexpr uint64_t kLeastState = uint64_t{1} << 31;
using States = std::array<uint64_t, 4>;

// Symbols are encoded last to first, so they wait here. A segment ends when it is this long.
constexpr size_t kSegmentSymbols = 1 << 19;

class RansEncoder {
 public:
  RansEncoder();

  // Room for the next `count` symbols, at most 16, which the caller fills.
  Interval* append(int count) {
    if (waiting_ >= kSegmentSymbols) end_segment();
    waiting_ += count;
    return intervals_.get() + waiting_ - count;
  }

  // Takes at most 32 bits.
  void put_bits(uint32_t bits, int count) {
    pending_ |= uint64_t{bits} << pending_count_;
    pending_count_ += count;
    if (pending_count_ < 32) return;
    bits_.push_back(static_cast<uint32_t>(pending_));
    pending_ >>= 32;
    pending_count_ -= 32;
  }

  Bytes finish();

 private:
  void end_segment();

  std::unique_ptr<Interval[]> intervals_;
  size_t waiting_ = 0;
  Bytes words_;
  std::vector<uint32_t> bits_;
  uint64_t pending_ = 0;
  int pending_count_ = 0;
};

class RansDecoder {
 public:
  explicit RansDecoder(ByteView input);

  // Decodes a symbol for each lane: find(lane, slot) gives the interval in which a slot lies. Calls
  // must match the encoder's calls of append.
  template <typename Find>
  void take(Span span, const Find& find) {
    if (taken_ >= kSegmentSymbols) begin_segment();
    taken_ += span.end - span.first;
    States turns = states_;
    span.for_each([&](int lane) {
      const auto slot = static_cast<uint32_t>(turns[0] % kCertain);
      const Interval interval = find(lane, static_cast<int>(slot));
      uint64_t state = interval.size * (turns[0] >> kProbabilityBits) + slot - interval.start;
      if (state < kLeastState) [[unlikely]] {
        state = state << 32 | next_word(words_);
      }
      turns = {turns[1], turns[2], turns[3], state};
    });
    states_ = turns;
  }

  uint32_t take_bits(int count) {
    if (pending_count_ < count) {
      pending_ |= uint64_t{next_word(bits_)} << pending_count_;
      pending_count_ += 32;
    }
    const auto bits = static_cast<uint32_t>(pending_ & ((uint64_t{1} << count) - 1));
    pending_ >>= count;
    pending_count_ -= count;
    return bits;
  }

  void finish() const;

 private:
  static uint32_t next_word(ByteView& from) {
    uint32_t word = 0;
    require(from.size() >= sizeof word, "the coefficients are cut short");
    std::memcpy(&word, from.data(), sizeof word);
    from = from.subspan(sizeof word);
    return word;
  }

  void begin_segment();
  void check_segment_end() const;

  ByteView words_;
  ByteView bits_;
  States states_{};
  size_t taken_ = kSegmentSymbols;
  uint64_t pending_ = 0;
  int pending_count_ = 0;
};

}  // namespace plait::model
