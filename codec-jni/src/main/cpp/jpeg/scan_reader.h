// Reads Huffman-coded scans (annexes F and G of ITU-T T.81). Nothing is an error here: what cannot
// be read becomes an Interruption's bytes, or lies beyond the end that is returned.
#pragma once

#include <vector>

#include "jpeg/piece.h"

namespace plait::jpeg {

// A sequential scan is kept as its non-zero coefficients, so its memory follows the file's size.
// Position 0 is always present, and starts a block.
struct Token {
  int16_t position;
  int16_t value;
};

// The start of an MCU row, where a sequential scan can be cut into pieces.
struct Cut {
  int mcu = 0;
  size_t offset = 0;
  size_t token = 0;
  size_t interruption = 0;
  size_t quirk = 0;
  Handover handover;
};

struct SequentialData {
  std::vector<Token> tokens;
  std::vector<Cut> cuts;
};

// Both take a scan as its header declares it, complete it with what they find, and return the
// offset after the last byte that it accounts for. Each block counts against `visits`.
size_t read_sequential(ByteView file, size_t start, const Grid& grid, Scan& scan,
                       SequentialData& data, int64_t& visits);
size_t read_progressive(ByteView file, size_t start, const Grid& grid, Scan& scan,
                        const Band& image, int64_t& visits);

}  // namespace plait::jpeg
