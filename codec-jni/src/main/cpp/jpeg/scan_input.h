#pragma once

#include <algorithm>
#include <cstring>

#include "common/bytes.h"

namespace plait::jpeg {

// The offset of the next marker's 0xFF, or the file's size. Fill bytes, stuffed zeros and the
// reserved codes, which only damage produces, are passed over.
inline size_t next_marker(ByteView file, size_t from) {
  for (; from + 1 < file.size(); ++from) {
    if (file[from] == 0xff && file[from + 1] >= 0xc0 && file[from + 1] != 0xff) return from;
  }
  return file.size();
}

inline bool is_restart(int marker) { return marker >= 0xd0 && marker <= 0xd7; }

// The bits of one restart interval, without its stuffed zeros. A reader may run a whole block past
// the end before it asks overran().
class ScanInput {
 public:
  void load(ByteView file, size_t start, bool drop_zero_fill) {
    clean_.clear();
    const uint8_t* end = file.data() + file.size();
    for (const uint8_t* at = file.data() + start; at < end;) {
      const auto* found = static_cast<const uint8_t*>(std::memchr(at, 0xff, end - at));
      const bool stuffed = found != nullptr && found + 1 < end && found[1] == 0;
      clean_.insert(clean_.end(), at, found == nullptr ? end : found + (stuffed ? 1 : 0));
      if (!stuffed) break;
      at = found + 2;
    }
    size_t size = clean_.size();
    // Zeros read as valid blocks, but zstd stores them for nothing.
    while (drop_zero_fill && size > 0 && clean_[size - 1] == 0) --size;
    if (clean_.size() - size < kZeroFill) size = clean_.size();
    clean_.resize(size + kSlack);
    size_ = size * 8;
    position = counted_ = 0;
    offset_ = start;
  }

  // At least 57 bits, at the top.
  uint64_t peek(size_t at) const {
    uint64_t word = 0;
    std::memcpy(&word, clean_.data() + at / 8, 8);
    return __builtin_bswap64(word) << (at % 8);
  }

  int take(int count) {
    const uint64_t bits = peek(position) >> 1 >> (63 - count);
    position += count;
    return static_cast<int>(bits);
  }

  bool overran() const { return position > size_; }

  // Where the interval's byte `index` lies in the file.
  size_t file_offset(size_t index) {
    const uint8_t* data = clean_.data();
    const size_t from = std::min(index, counted_);
    const size_t to = std::max(index, counted_);
    const size_t distance = to - from + std::count(data + from, data + to, 0xff);
    offset_ = index >= counted_ ? offset_ + distance : offset_ - distance;
    counted_ = index;
    return offset_;
  }

  size_t position = 0;  // In bits.

 private:
  static constexpr size_t kSlack = 320;
  static constexpr size_t kZeroFill = 512;

  Bytes clean_;
  size_t size_ = 0;
  size_t counted_ = 0;
  size_t offset_ = 0;
};

}  // namespace plait::jpeg
