// What is known when a coefficient's turn comes, as the taps and inputs of its network. A block is
// coded from its highest frequency down to DC, so that its own detail is known by the time that
// the neighbours' edges say the most.
#pragma once

#include "model/network.h"
#include "model/wavefront.h"

namespace plait::model::PLAIT_ISA {

// How strongly, and with which sign, a block's residuals have followed some other quantity.
struct Trend {
  Lanes agreement{};
  Lanes weight{};

  void add(Lanes guide, Lanes residual) {
    const Lanes size = min_unsigned(shift_unsigned(abs(guide), 1), splat(1000));
    agreement = agreement - (agreement >> 4) + with_sign(limit(residual >> 1, size), guide);
    weight = weight - (weight >> 4) + size;
  }

  Lanes slope(int doubt) const { return ratio(agreement, weight + splat(doubt)); }
};

class Context {
 public:
  // The guides are the same blocks in earlier components.
  void begin(const Wavefront& blocks, const Blocks& first_guide, const Blocks& second_guide,
             bool guided, int count) {
    now_ = &blocks.current();
    above_ = &blocks.above();
    left_ = &blocks.left();
    corner_ = &blocks.corner();
    first_ = &first_guide;
    second_ = &second_guide;
    guided_ = guided;
    count_ = count;
    recent_ = so_far_ = near_so_far_ = Lanes{};
    columns_ = rows_ = above_columns_ = left_rows_ = {};
    trends_ = {};
    survey_neighbours();
    for (size_t i = 0; i < inherited_.size(); ++i) {
      const auto mix = [&](size_t note) { return (above_->notes[note] + left_->notes[note]) >> 1; };
      inherited_[i] = {mix(2 * i), mix(2 * i + 1)};
      inherited_slopes_[i] = inherited_[i].slope(64);
    }
  }

  template <typename Network>
  void fill_taps(int k, const Quantizer& quantizer, Pass<Network>& pass) {
    const auto [u, v, at] = kZigzag[k];
    fill_line(*above_, at, kDown, v, pass.taps[0]);
    fill_line(*left_, at, kRight, u, pass.taps[1]);
    const Lanes* own = &now_->residual[at];
    const Lanes diagonal = own[kRight + kDown];
    const Lanes across = own[kRight - kDown] + own[kDown - kRight];
    guides_[0] = guided_ ? first_->residual[at] : diagonal;
    guides_[1] = guided_ ? second_->residual[at] : across;
    guides_[2] = own[kRight];
    guides_[3] = own[kDown];
    if constexpr (Network::kSight == Sight::kAll) {
      guides_[4] = own[kRight + kRight];
      guides_[5] = own[kDown + kDown];
      guides_[6] = guided_ ? diagonal : above_->value[at];
      guides_[7] = guided_ ? across : left_->value[at];
    }
    auto& taps = pass.taps[2];
    taps[0] = corner_->value[at];
    taps[1] = corner_->value[kDc];
    taps[2] = guides_[0];
    taps[3] = guides_[1];
    taps[4] = first_->value[at];
    taps[5] = second_->value[at];
    for (int i = 0; i < 2; ++i) taps[6 + i] = scale(guides_[i], inherited_slopes_[i] << 10);
    for (int i = 0; i < Network::kGuides; ++i) {
      slopes_[i] = trends_[i].slope(24 * quantizer.step + 16);
      taps[8 + i] = scale(guides_[i], slopes_[i] << 10);
    }
  }

  template <typename Network>
  void fill_inputs(int k, const Quantizer& quantizer, Pass<Network>& pass) const {
    const auto [u, v, at] = kZigzag[k];
    const Lanes reciprocal = splat(quantizer.reciprocal);
    const auto size = [&](Lanes a) { return squash(multiply_high(a, reciprocal)); };
    const auto centred = [](Lanes slope) { return slope + slope + splat(64); };
    const auto own = [&, at = at](int x, int y) { return abs(now_->residual[at + x + y * kDown]); };
    const auto cross = [at = at](const Spectrum& of) {
      return add_unsigned(abs(of[at + kRight]), abs(of[at + kDown]), abs(of[at - kRight]),
                          abs(of[at - kDown]));
    };
    const auto beside = [](Lanes a) {
      return add_unsigned(from_previous_lane(a, 0), from_next_lane(a));
    };
    Lanes* next = pass.inputs.data();
    const auto put = [&](Lanes a, Lanes b) { *next++ = a | b << 8; };
    const Lanes* near = &near_[at];
    const auto& predictions = pass.predictions;

    put(size(add_unsigned(own(1, -1), own(-1, 1), own(1, 1))),
        size(add_unsigned(own(2, 0), own(0, 2), own(2, 1), own(1, 2))));
    put(size(recent_), size(so_far_));
    put(size(add_unsigned(near[kRight], near[kDown], near[kRight + kDown])),
        size(add_unsigned(near[-kRight], near[-kDown], near[0])));
    put(size(far_[at]), size(near_so_far_));
    put(splat(quantizer.log_eighths * 2), splat(std::min(count_ - k, 31) * 4));
    put(size(columns_[u]), size(rows_[v]));
    if constexpr (!Network::kPredicts) {
      put(size(add_unsigned(own(1, 0), own(0, 1))), size(add_unsigned(near[0], near[0])));
      put(average(totals_[0], totals_[1]),
          size(guided_ ? add_unsigned(abs(first_->residual[at]), abs(second_->residual[at]))
                       : beside(recent_)));
      return;
    }
    put(size(own(1, 0)), size(own(0, 1)));
    put(size(abs(above_->residual[at])), size(abs(left_->residual[at])));
    put(size(above_columns_[u]), size(left_rows_[v]));
    put(size(beside(recent_)), size(abs(predictions[2]) << 2));
    put(size(abs(predictions[0]) << 2), size(abs(predictions[1]) << 2));
    put(totals_[0], totals_[1]);
    put(centred(slopes_[0]), centred(slopes_[1]));
    put(centred(slopes_[2]), centred(slopes_[3]));
    if (guided_) {
      put(size(abs(first_->residual[at])), size(cross(first_->residual)));
      put(size(abs(second_->residual[at])), size(cross(second_->residual)));
    } else {
      put(size(abs(predictions[0] - predictions[1]) << 1), size(shift_unsigned(cross(far_), 1)));
      put(size(
              add_unsigned(abs(above_->value[at]), abs(left_->value[at]), abs(corner_->value[at]))),
          size(add_unsigned(abs(now_->value[at + kRight]), abs(now_->value[at + kDown]))));
    }
    if constexpr (Network::kSight == Sight::kAll) {
      put(centred(slopes_[4]), centred(slopes_[5]));
      put(centred(slopes_[6]), centred(slopes_[7]));
      put(centred(inherited_slopes_[0]), centred(inherited_slopes_[1]));
      put(size(own(2, 0)), size(own(0, 2)));
      put(size(own(1, 1)), size(add_unsigned(own(2, -1), own(-1, 2))));
      put(size(own(1, -1)), size(own(-1, 1)));
      put(size(cross(above_->residual)), size(cross(left_->residual)));
      put(size(abs(corner_->residual[at])), size(cross(corner_->residual)));
      put(size(beside(average(own(1, 0), own(0, 1)))), size(beside(shift_unsigned(so_far_, 1))));
      put(size(above_columns_[std::min(u + 1, 7)]), size(left_rows_[std::min(v + 1, 7)]));
      put(size(above_columns_[std::max(u - 1, 0)]), size(left_rows_[std::max(v - 1, 0)]));
      put(size(add_unsigned(columns_[std::min(u + 1, 7)], columns_[std::max(u - 1, 0)])),
          size(add_unsigned(rows_[std::min(v + 1, 7)], rows_[std::max(v - 1, 0)])));
      put(size(abs(predictions[0] + predictions[1] + predictions[2]) << 2),
          size(add_unsigned(near[kRight - kDown], near[kDown - kRight])));
      put(totals_[2], brightness_);
      put(size(abs(above_->value[kDc])), size(abs(corner_->value[kDc])));
      if (guided_) {
        put(size(abs(predictions[0] - predictions[1]) << 1), size(shift_unsigned(cross(far_), 1)));
      } else {
        put(size(abs(above_->value[at])), size(abs(left_->value[at])));
      }
    }
  }

  // Takes note of coefficient k, which the current blocks now hold.
  template <typename Network>
  void update(int k, const Pass<Network>& pass) {
    const auto [u, v, at] = kZigzag[k];
    const Lanes miss = min_unsigned(abs(now_->residual[at]), splat(16383));
    recent_ = recent_ - shift_unsigned(recent_, 2) + miss;
    so_far_ = so_far_ - shift_unsigned(so_far_, 4) + (miss >> 2);
    near_so_far_ = near_so_far_ - shift_unsigned(near_so_far_, 4) + shift_unsigned(near_[at], 2);
    const Lanes size = abs(now_->value[at]);
    columns_[u] = add_unsigned(columns_[u], size);
    rows_[v] = add_unsigned(rows_[v], size);
    const Lanes unexplained = now_->residual[at] + (pass.predictions[2] << 1);
    for (int i = 0; i < Network::kGuides; ++i) trends_[i].add(guides_[i], unexplained);
  }

  void end(Blocks& blocks) const {
    for (size_t i = 0; i < inherited_.size(); ++i) {
      blocks.notes[2 * i] = (inherited_[i].agreement + trends_[i].agreement) >> 1;
      blocks.notes[2 * i + 1] = (inherited_[i].weight + trends_[i].weight) >> 1;
    }
  }

  void set_brightness(Lanes dc) { brightness_ = clamp((dc >> 8) + splat(64), 0, 127); }

 private:
  // The taps along one direction: the neighbour's whole line, and what is known of the block's.
  void fill_line(const Blocks& neighbour, int at, int stride, int index,
                 std::array<Lanes, kTaps>& taps) const {
    const int first = at - index * stride;
    for (int i = 0; i < 8; ++i) {
      taps[i] = neighbour.value[first + i * stride];
      taps[8 + i] = i == 0 ? neighbour.residual[at] : now_->value[first + i * stride];
    }
  }

  void survey_neighbours() {
    const int count = std::max(above_->count, left_->count);
    surveyed_ = std::max(surveyed_, count);
    std::array<Lanes, 3> totals{};
    for (int k = 0; k < surveyed_; ++k) {
      const auto [u, v, at] = kZigzag[k];
      const Lanes above = abs(above_->residual[at]);
      const Lanes left = abs(left_->residual[at]);
      near_[at] = average(above, left);
      far_[at] = add_unsigned(far_[at] - shift_unsigned(far_[at], 3), shift_unsigned(near_[at], 1));
      if (k == 0) continue;
      above_columns_[u] = add_unsigned(above_columns_[u], abs(above_->value[at]) >> 1);
      left_rows_[v] = add_unsigned(left_rows_[v], abs(left_->value[at]) >> 1);
      totals[0] = add_unsigned(totals[0], above >> 3);
      totals[1] = add_unsigned(totals[1], left >> 3);
      totals[2] = add_unsigned(totals[2], abs(first_->value[at]) >> 3);
    }
    for (size_t i = 0; i < totals.size(); ++i) totals_[i] = squash(totals[i]);
  }

  Spectrum near_{};  // The size of the neighbours' residuals,
  Spectrum far_{};   // and its running mean along the row.
  std::array<Lanes, 8> columns_{};
  std::array<Lanes, 8> rows_{};
  std::array<Lanes, 8> above_columns_{};
  std::array<Lanes, 8> left_rows_{};
  std::array<Lanes, 3> totals_{};
  Lanes recent_{};  // Running means of the block's residuals: a short one and a long one.
  Lanes so_far_{};
  Lanes near_so_far_{};
  Lanes brightness_{};
  std::array<Lanes, 8> guides_{};
  std::array<Lanes, 8> slopes_{};
  std::array<Trend, 8> trends_{};
  std::array<Trend, 2> inherited_{};
  std::array<Lanes, 2> inherited_slopes_{};
  const Blocks* now_ = nullptr;
  const Blocks* above_ = nullptr;
  const Blocks* left_ = nullptr;
  const Blocks* corner_ = nullptr;
  const Blocks* first_ = nullptr;
  const Blocks* second_ = nullptr;
  int count_ = 0;
  int surveyed_ = 0;
  bool guided_ = false;
};

}  // namespace plait::model::PLAIT_ISA
