// A piece is a run of a file's bytes that can be written again from coefficients, without the rest
// of the file: some MCU rows of a sequential scan, or all the scans of a progressive image.
//
// The types here describe everything about it but the coefficients. Whatever an encoder did that
// the coefficients do not imply is an Interruption or a Quirk, so the writer never guesses.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "common/bytes.h"
#include "jpeg/blocks.h"
#include "jpeg/huffman.h"

namespace plait::jpeg {

constexpr int kMaxScans = 256;
constexpr int kMaxLength = 128 << 20;
constexpr int64_t kMaxProgressiveBlocks = 4 << 20;

// A block takes a bit at the very least. The allowance is for files that were cut short.
constexpr int64_t max_blocks(size_t bytes) { return 65536 + 8 * static_cast<int64_t>(bytes); }

// An end-of-band run lets a few bytes send a reader over a whole image, so that is limited too.
constexpr int64_t max_visits(size_t bytes) { return (2 << 20) + 64 * static_cast<int64_t>(bytes); }

// The state of the Huffman writer where a piece starts.
struct Handover {
  int bit_count = 0;  // How much of the first byte belongs to the previous piece,
  int bits = 0;       // and its value.
  int restart_phase = 0;
  int restart_number = 0;
  std::array<int16_t, kMaxComponents> dc{};
};

// The Huffman data stops before MCU `at`, in any other way than by a regular restart marker.
struct Interruption {
  int at = 0;
  int resume = 0;  // MCUs before this one are missing from the file, or among the bytes.
  bool replaces_restart = false;
  int padding = 0;
  Bytes bytes;
};

// A block was not coded in the shortest way.
struct Quirk {
  int block = 0;      // Counted in the order of the scan.
  int zero_runs = 0;  // Needless ZRL codes at its end; if 0, it starts a new end-of-band run.
};

struct ScanComponent {
  int index = 0;
  HuffmanSpec dc;  // Empty if the scan does not use it.
  HuffmanSpec ac;
};

struct Scan {
  Bytes before;  // What lies between the previous scan's data and this one's.
  std::vector<ScanComponent> components;
  int columns = 0;
  int mcus = 0;
  int first = 0;  // The spectral selection.
  int last = 63;
  int low_bit = 0;
  bool refines = false;
  int restart_interval = 0;
  bool pads_with_ones = true;
  int longest_run = 1;
  Handover handover;
  std::vector<Interruption> interruptions;
  std::vector<Quirk> quirks;
};

struct Piece {
  bool progressive = false;
  int length = 0;
  Grid grid;
  std::vector<Scan> scans;
};

// Where one of an MCU's blocks lies: at (column * h + x, row * v + y) in its plane.
struct Slot {
  int member;  // Its component, within the scan,
  int plane;   // and within the grid.
  int h, v, x, y;
};

std::vector<Slot> mcu_slots(const Grid& grid, const Scan& scan);

bool is_in_proportion(const Piece& piece);

Bytes describe(const Piece& piece);

// Checks all that the writer and the model rely on.
Piece read_description(ByteView description, int length);

}  // namespace plait::jpeg
