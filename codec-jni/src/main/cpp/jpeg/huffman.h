// Huffman tables, as in annex C of ITU-T T.81.
#pragma once

#include <array>
#include <cstdint>

#include "common/bytes.h"

namespace plait::jpeg {

// As in a DHT segment: the number of codes of each length from 1 to 16, then their symbols.
using HuffmanSpec = Bytes;

bool is_valid(const HuffmanSpec& spec);

// The tables of annex K.3, which Motion JPEG frames use without defining them.
const HuffmanSpec& standard_table(bool ac, bool chroma);

struct Code {
  uint16_t bits = 0;
  uint8_t length = 0;  // 0 if there is no such code.
  uint8_t symbol = 0;
};

// By symbol. Of several codes for one symbol only the first counts.
using CodeBook = std::array<Code, 256>;

CodeBook code_book(const HuffmanSpec& spec);

// Knows only the codes in the code book, so whatever it reads can be written again.
class HuffmanDecoder {
 public:
  explicit HuffmanDecoder(const HuffmanSpec& spec);

  // The code at the top of these bits.
  Code match(uint64_t bits) const {
    const Code code = short_[bits >> (64 - kShortBits)];
    return code.length != 0 ? code : match_long(bits);
  }

 private:
  static constexpr int kShortBits = 10;

  Code match_long(uint64_t bits) const;

  std::array<Code, 1 << kShortBits> short_{};
  std::vector<Code> long_;  // Ascending, with their bits moved to the top.
};

}  // namespace plait::jpeg
