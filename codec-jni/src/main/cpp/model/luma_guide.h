// Colour changes where brightness does. This gives a later component the first one's blocks at its
// own resolution, and what in them could not be foreseen from their neighbours.
#pragma once

#include "model/wavefront.h"

namespace plait::model::PLAIT_ISA {

class LumaGuide {
 public:
  LumaGuide(const jpeg::Component& luma, const jpeg::Component& guided, int width)
      : luma_(luma),
        guided_(guided),
        quantizers_(quantizers(luma)),
        across_(luma.h == 2 * guided.h ? 2 : 1),
        down_(luma.v == 2 * guided.v ? 2 : 1),
        blocks_(width) {}

  const Blocks& blocks() const { return blocks_.current(); }

  void step(const Position& at, const jpeg::Plane& luma) {
    const Quantizer finest(1);
    blocks_.begin(at, finest);
    Blocks& now = blocks_.current();
    read_row(at, luma, 0, now.value);
    if (down_ == 2) {
      read_row(at, luma, 1, below_);
      for (int u = 0; u < 8; ++u) halve(&now.value[cell(u, 0)], &below_[cell(u, 0)], kDown);
    }
    now.count = 64;
    now.dc = now.value[kDc] >> 4;
    now.value[kDc] = finest.dequantize(now.dc - blocks_.base()) & at.present;
    now.residual = now.value;
    for (int i = 1; i < 8; ++i) {
      Lanes& top = now.residual[cell(i, 0)];
      Lanes& side = now.residual[cell(0, i)];
      top = top - continuation(blocks_.above(), cell(i, 0), kDown);
      side = side - continuation(blocks_.left(), cell(0, i), kRight);
    }
    now.residual[kDc] = now.value[kDc] - (continuation(blocks_.above(), kDc, kDown) >> 1) -
                        (continuation(blocks_.left(), kDc, kRight) >> 1);
    blocks_.end(at);
  }

 private:
  // The first coefficient of a line with which the pixels run on across the edge (Lakhani).
  Lanes continuation(const Blocks& neighbour, int first, int stride) const {
    static constexpr std::array<int, 8> kAtEdge = {0,     22725, 21407, 19266,
                                                   16384, 12873, 8867,  4520};  // Q14
    Lanes half{};
    for (int i = 1; i < 8; ++i) {
      const Lanes theirs = neighbour.value[first + i * stride];
      const Lanes ours = blocks().value[first + i * stride];
      half = half + scale(i % 2 == 0 ? theirs - ours : Lanes{} - theirs - ours, splat(kAtEdge[i]));
    }
    return neighbour.value[first] + half + half;
  }

  // Replaces a block's line with the transform of it and the next block's at half the resolution.
  // Only their four lowest frequencies survive that.
  static void halve(Lanes* line, const Lanes* next, ptrdiff_t stride) {
    static constexpr std::array<int, 4> kEven = {16384, 16069, 15137, 13623};
    static constexpr std::array<std::array<int, 4>, 4> kOdd = {{{14846, 6681, -1130, 312},
                                                                {-5213, 12712, 7769, -1329},
                                                                {3483, -5663, 11628, 6681},
                                                                {-2953, 4464, -5681, 11794}}};
    std::array<Lanes, 4> sums;
    std::array<Lanes, 4> differences;
    for (int j = 0; j < 4; ++j) {
      const Lanes mirrored = j % 2 == 0 ? next[j * stride] : Lanes{} - next[j * stride];
      sums[j] = add_saturating(line[j * stride], mirrored);
      differences[j] = line[j * stride] - mirrored;
    }
    for (ptrdiff_t k = 0; k < 4; ++k) {
      Lanes odd{};
      for (int j = 0; j < 4; ++j) odd = odd + scale(differences[j], splat(kOdd[k][j]));
      line[2 * k * stride] = scale(sums[k], splat(kEven[k]));
      line[(2 * k + 1) * stride] = odd;
    }
  }

  void read_row(const Position& at, const jpeg::Plane& luma, int y, Spectrum& to) {
    read(at, luma, 0, y, to);
    if (across_ == 1) return;
    read(at, luma, 1, y, beside_);
    for (int v = 0; v < 8 / down_; ++v) halve(&to[cell(0, v)], &beside_[cell(0, v)], kRight);
  }

  // At any ratio but two, the nearest block stands in.
  void read(const Position& at, const jpeg::Plane& luma, int x, int y, Spectrum& to) const {
    const int count = across_ * down_ == 4 ? 25 : across_ * down_ == 2 ? 50 : 64;
    const auto block_of = [&](int lane) -> const jpeg::Block& {
      return luma.at(ours_to_theirs(at.column - lane, guided_.h, luma_.h) + x,
                     ours_to_theirs(at.top + lane, guided_.v, luma_.v) + y);
    };
    Quantized quantized;
    gather(at.span, block_of, count, quantized);
    for (int k = 0; k < count; ++k) to[kZigzag[k].cell] = quantizers_[k].dequantize(quantized[k]);
  }

  static int ours_to_theirs(int index, int ours, int theirs) {
    return ours == 1 ? index * theirs : index * theirs / ours;
  }

  jpeg::Component luma_;
  jpeg::Component guided_;
  Quantizers quantizers_;
  int across_;
  int down_;
  Wavefront blocks_;
  Spectrum beside_{};
  Spectrum below_{};
};

}  // namespace plait::model::PLAIT_ISA
