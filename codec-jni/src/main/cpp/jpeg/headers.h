#pragma once

#include <array>
#include <optional>
#include <vector>

#include "jpeg/piece.h"

namespace plait::jpeg {

// What an image's marker segments have declared so far (annex B of ITU-T T.81).
class Headers {
 public:
  Headers();

  // Takes any segment but SOS. False if the image turns out to be of a kind that is not modelled.
  bool read(int marker, ByteView body);

  // The scan that an SOS segment announces, unless it is malformed or codes some bits twice.
  std::optional<Scan> read_scan(ByteView body);

  bool progressive() const { return progressive_; }

  // The whole image.
  Grid grid() const;

 private:
  struct Member {
    int id, h, v, quant_table;
    std::array<int, 64> low_bit;  // How far each coefficient has been sent; -1 if not at all.
  };

  bool read_frame(ByteView body);
  void read_huffman_tables(ByteView body);
  void read_quant_tables(ByteView body);
  bool advance_progression(const Scan& scan, int high_bit);

  bool progressive_ = false;
  int width_ = 0;
  int height_ = 0;
  int max_h_ = 1;
  int max_v_ = 1;
  int restart_interval_ = 0;
  std::vector<Member> members_;
  std::array<std::array<uint16_t, 64>, 4> quant_{};
  std::array<std::array<HuffmanSpec, 4>, 2> huffman_;
};

}  // namespace plait::jpeg
