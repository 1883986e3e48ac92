#include "jpeg/huffman.h"

#include <algorithm>

namespace plait::jpeg {
namespace {

// Annex K's AC tables end with all the remaining symbols, in ascending order.
HuffmanSpec with_remaining_symbols(HuffmanSpec spec) {
  for (int symbol = 0; symbol < 256; ++symbol) {
    const int size = symbol & 15;
    if (size >= 1 && size <= 10 && std::find(spec.begin() + 16, spec.end(), symbol) == spec.end()) {
      spec.push_back(static_cast<uint8_t>(symbol));
    }
  }
  return spec;
}

}  // namespace

bool is_valid(const HuffmanSpec& spec) {
  if (spec.size() < 16) return false;
  size_t symbols = 0;
  int space = 0;
  for (int i = 0; i < 16; ++i) {
    symbols += spec[i];
    space += spec[i] << (15 - i);
  }
  return symbols <= 256 && spec.size() == 16 + symbols && space <= 1 << 16;
}

const HuffmanSpec& standard_table(bool ac, bool chroma) {
  // clang-format off
  static const std::array<HuffmanSpec, 4> tables = {
      HuffmanSpec{0, 1, 5, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0,
                  0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11},
      HuffmanSpec{0, 3, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0,
                  0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11},
      with_remaining_symbols({
          0, 2, 1, 3, 3, 2, 4, 3, 5, 5, 4, 4, 0, 0, 1, 125,
          0x01, 0x02, 0x03, 0x00, 0x04, 0x11, 0x05, 0x12, 0x21, 0x31, 0x41, 0x06, 0x13, 0x51, 0x61,
          0x07, 0x22, 0x71, 0x14, 0x32, 0x81, 0x91, 0xa1, 0x08, 0x23, 0x42, 0xb1, 0xc1, 0x15, 0x52,
          0xd1, 0xf0, 0x24, 0x33, 0x62, 0x72, 0x82}),
      with_remaining_symbols({
          0, 2, 1, 2, 4, 4, 3, 4, 7, 5, 4, 4, 0, 1, 2, 119,
          0x00, 0x01, 0x02, 0x03, 0x11, 0x04, 0x05, 0x21, 0x31, 0x06, 0x12, 0x41, 0x51, 0x07, 0x61,
          0x71, 0x13, 0x22, 0x32, 0x81, 0x08, 0x14, 0x42, 0x91, 0xa1, 0xb1, 0xc1, 0x09, 0x23, 0x33,
          0x52, 0xf0, 0x15, 0x62, 0x72, 0xd1, 0x0a, 0x16, 0x24, 0x34, 0xe1, 0x25, 0xf1})};
  // clang-format on
  return tables[(ac ? 2 : 0) + (chroma ? 1 : 0)];
}

CodeBook code_book(const HuffmanSpec& spec) {
  CodeBook book{};
  if (spec.empty()) return book;
  size_t next = 16;
  int bits = 0;
  for (int length = 1; length <= 16; ++length, bits <<= 1) {
    for (int i = 0; i < spec[length - 1]; ++i, ++bits) {
      const uint8_t symbol = spec[next++];
      if (book[symbol].length == 0) {
        book[symbol] = {static_cast<uint16_t>(bits), static_cast<uint8_t>(length), symbol};
      }
    }
  }
  return book;
}

HuffmanDecoder::HuffmanDecoder(const HuffmanSpec& spec) {
  for (Code code : code_book(spec)) {
    if (code.length > kShortBits) {
      code.bits = static_cast<uint16_t>(code.bits << (16 - code.length));
      long_.push_back(code);
    } else if (code.length > 0) {
      const int spare = kShortBits - code.length;
      std::fill_n(short_.begin() + (code.bits << spare), 1 << spare, code);
    }
  }
  std::sort(long_.begin(), long_.end(), [](Code a, Code b) { return a.bits < b.bits; });
}

Code HuffmanDecoder::match_long(uint64_t bits) const {
  const int top = static_cast<int>(bits >> 48);
  const auto above = std::upper_bound(long_.begin(), long_.end(), top,
                                      [](int value, Code code) { return value < code.bits; });
  if (above == long_.begin()) return {};
  const Code code = *(above - 1);
  return (top - code.bits) >> (16 - code.length) == 0 ? code : Code{};
}

}  // namespace plait::jpeg
