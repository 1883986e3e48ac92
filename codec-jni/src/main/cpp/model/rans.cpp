#include "model/rans.h"

#include <algorithm>

namespace plait::model {
namespace {

// Multiplying by these is several times faster than dividing.
const std::vector<uint64_t>& reciprocals() {
  static const std::vector<uint64_t> table = [] {
    std::vector<uint64_t> all(kCertain);
    for (size_t i = 1; i < all.size(); ++i) all[i] = UINT64_MAX / i;
    return all;
  }();
  return table;
}

}  // namespace

RansEncoder::RansEncoder() : intervals_(new Interval[kSegmentSymbols + 16]) {}

void RansEncoder::end_segment() {
  const uint64_t* reciprocal = reciprocals().data();
  States states;
  states.fill(kLeastState);
  // A symbol yields at most one word, which takes the place of an interval that is done with.
  Interval* const intervals = intervals_.get();
  Interval* words = intervals + waiting_;
#pragma GCC unroll 4
  for (size_t i = waiting_; i-- > 0;) {
    const uint64_t start = intervals[i].start;
    const uint64_t size = intervals[i].size;
    uint64_t state = states[3];
    const uint64_t full = state >> (63 - kProbabilityBits) >= size ? 1 : 0;
    std::memcpy(words - 1, &state, sizeof *words);
    words -= full;
    state >>= 32 * full;
    auto quotient = static_cast<uint64_t>(__uint128_t{state} * reciprocal[size] >> 64);
    quotient += state - quotient * size >= size ? 1 : 0;
    states = {state + start + quotient * (kCertain - size), states[0], states[1], states[2]};
  }
  const auto add = [&](const void* from, const void* to) {
    words_.insert(words_.end(), static_cast<const uint8_t*>(from), static_cast<const uint8_t*>(to));
  };
  const States last = states;  // A copy, so that the states can stay in registers.
  add(last.data(), last.data() + last.size());
  add(words, intervals + waiting_);
  waiting_ = 0;
}

Bytes RansEncoder::finish() {
  end_segment();
  put_bits(0, 31);
  ByteWriter out;
  out.bytes(words_);
  out.bytes({reinterpret_cast<const uint8_t*>(bits_.data()), bits_.size() * sizeof(uint32_t)});
  return out.take();
}

RansDecoder::RansDecoder(ByteView input) {
  ByteReader in(input);
  words_ = in.bytes();
  bits_ = in.bytes();
  require(in.done(), "bytes follow the coefficients");
  states_.fill(kLeastState);
}

void RansDecoder::begin_segment() {
  check_segment_end();
  for (uint64_t& state : states_) {
    state = next_word(words_);
    state |= uint64_t{next_word(words_)} << 32;
  }
  taken_ = 0;
}

void RansDecoder::check_segment_end() const {
  require(std::ranges::all_of(states_, [](uint64_t state) { return state == kLeastState; }),
          "the arithmetic coder has lost its place");
}

void RansDecoder::finish() const {
  check_segment_end();
  require(words_.empty() && bits_.empty(), "coefficients are left over");
}

}  // namespace plait::model
