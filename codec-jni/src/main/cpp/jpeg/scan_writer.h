#pragma once

#include <vector>

#include "jpeg/piece.h"
#include "jpeg/scan_output.h"

namespace plait::jpeg {

// Writes a scan's bytes again from its coefficients. It is safe on any coefficients: those that the
// scan cannot express give wrong bytes, which the record's checksum catches.
class ScanWriter {
 public:
  ScanWriter(const Piece& piece, const Scan& scan, ScanOutput& out);

  // Writes the MCUs of the scan's next `rows` rows, which start at the top of the band.
  void write(const Band& band, int rows);

 private:
  void end_mcu();
  void interrupt();
  void restart(int padding, ByteView bytes);
  int take_quirk();
  void put_dc(int member, int value);
  void put_sequential_block(int member, const Block& block);
  void put_band(const Block& block);
  int put_corrections(const Block& block, int k, int zeros);
  void end_run();

  const Scan& scan_;
  bool progressive_;
  ScanOutput& out_;
  std::vector<Slot> slots_;
  std::vector<CodeBook> dc_books_;
  std::vector<CodeBook> ac_books_;
  Handover state_;
  size_t interruption_ = 0;
  size_t quirk_ = 0;
  int mcu_ = 0;
  int row_ = 0;
  int64_t block_ = 0;
  int run_ = 0;
  Bytes corrections_;  // The bits that follow the end-of-band run's code.
};

}  // namespace plait::jpeg
