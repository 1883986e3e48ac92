// Varints and byte strings, for the formats that native code writes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <vector>

namespace plait {

using Bytes = std::vector<uint8_t>;
using ByteView = std::span<const uint8_t>;

// Stored bytes break the rules of their format.
class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void require(bool holds, const char* otherwise) {
  if (!holds) throw Malformed(otherwise);
}

class ByteWriter {
 public:
  void number(uint64_t value) {
    for (; value >= 0x80; value >>= 7) out_.push_back(static_cast<uint8_t>(value | 0x80));
    out_.push_back(static_cast<uint8_t>(value));
  }

  void bytes(ByteView value) {
    number(value.size());
    out_.insert(out_.end(), value.begin(), value.end());
  }

  Bytes take() { return std::move(out_); }

 private:
  Bytes out_;
};

class ByteReader {
 public:
  explicit ByteReader(ByteView in) : in_(in) {}

  int number(int least, int most) {
    int64_t value = 0;
    for (int shift = 0;; shift += 7) {
      require(!in_.empty() && shift < 35, "a number is cut short");
      const uint8_t next = in_.front();
      in_ = in_.subspan(1);
      value |= int64_t{next & 0x7f} << shift;
      if (next < 0x80) break;
    }
    require(value >= least && value <= most, "a number is out of range");
    return static_cast<int>(value);
  }

  ByteView bytes() {
    const size_t size = number(0, INT32_MAX);
    require(size <= in_.size(), "a string is cut short");
    const ByteView value = in_.first(size);
    in_ = in_.subspan(size);
    return value;
  }

  bool done() const { return in_.empty(); }

 private:
  ByteView in_;
};

}  // namespace plait
