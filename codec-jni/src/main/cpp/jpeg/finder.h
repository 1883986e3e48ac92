#pragma once

#include <memory>
#include <span>
#include <vector>

#include "jpeg/piece.h"
#include "jpeg/scan_reader.h"

namespace plait::jpeg {

// A piece of a file, with its coefficients in one of two forms.
struct Found {
  size_t offset = 0;
  Piece piece;
  std::shared_ptr<const SequentialData> sequential;
  std::span<const Token> tokens;  // This piece's share of the above.
  std::shared_ptr<Coefficients> progressive;
};

struct Search {
  int longest_piece = kMaxLength;
  bool more_follows = false;  // These bytes are only the start of the input.
};

struct Findings {
  std::vector<Found> pieces;
  size_t end = 0;  // The next search starts here. It is 0 only for no bytes.
};

// Finds the pieces of the JPEGs in these bytes, embedded ones too. They come in order and do not
// overlap. Time and memory are linear in the size of the input, whatever it claims.
Findings find_pieces(ByteView file, Search search);

// Into how many independent parts so many bytes are divided. It depends on nothing else, so the
// output is the same for any number of threads.
int part_count(size_t bytes);

// Fills a band with the next blocks of a sequential piece, and returns the tokens that remain.
std::span<const Token> expand(std::span<const Token> tokens, const Piece& piece, const Band& band,
                              int rows);

}  // namespace plait::jpeg
