// Walks the wavefront over a band, one component after another.
#pragma once

#include <memory>

#include "model/context.h"
#include "model/luma_guide.h"

namespace plait::model::PLAIT_ISA {

// What a component keeps for the coefficients that have one kind of network.
template <typename Network>
struct Tier {
  explicit Tier(std::span<const Network> all) : networks(all), adaptations(all.size()) {}

  std::span<const Network> networks;
  std::vector<Adaptation<Network>> adaptations;
  Pass<Network> pass;
};

template <typename Prior>
class ComponentModel {
 public:
  ComponentModel(const Prior& prior, const jpeg::Component& component, int width, bool guided)
      : distributions_(prior.distributions),
        quantizers_(quantizers(component)),
        blocks_(width),
        low_(prior.low_of(guided)),
        high_(prior.high_of(guided)),
        guided_(guided) {}

  const Blocks& blocks() const { return blocks_.current(); }

  template <typename Channel>
  void step(Channel& channel, const Position& at, const jpeg::Plane& plane,
            const Blocks& first_guide, const Blocks& second_guide) {
    const int count = 4 * code_extent(channel, at, plane) + 4;
    blocks_.begin(at, quantizers_[0]);
    context_.begin(blocks_, first_guide, second_guide, guided_, count);
    context_.set_brightness(quantizers_[0].dequantize(blocks_.base()));
    Blocks& now = blocks_.current();
    now.count = count;
    const int low = static_cast<int>(low_.networks.size());
    for (int k = count - 1; k >= low; --k) code(channel, at, k, high_, k - low);
    for (int k = std::min(count, low) - 1; k >= 0; --k) code(channel, at, k, low_, k);
    now.dc = quantized_[0];
    context_.end(now);
    blocks_.end(at);
    if constexpr (Channel::kDecodes) scatter(quantized_, count, at, plane);
  }

 private:
  template <typename Channel>
  int code_extent(Channel& channel, const Position& at, const jpeg::Plane& plane) {
    int last = 0;
    if constexpr (!Channel::kDecodes) {
      const auto block_of = [&](int lane) -> const jpeg::Block& {
        return plane.at(at.column - lane, at.top + lane);
      };
      gather(at.span, block_of, 64, quantized_);
      last = 63;
      while (last > 0 &&
             even_bits(greater(min_unsigned(quantized_[last], splat(1)), Lanes{})) == 0) {
        --last;
      }
    }
    ExtentModel& model = extents_[usual_extent_ / 16];
    const int extent = channel.code_extent(model, last / 4);
    model.learn(extent);
    usual_extent_ += (16 * extent + 8 - usual_extent_) / 3;
    return extent;
  }

  template <typename Channel, typename Network>
  PLAIT_FLATTEN void code(Channel& channel, const Position& at, int k, Tier<Network>& tier,
                          int index) {
    const Network& network = tier.networks[index];
    Adaptation<Network>& adaptation = tier.adaptations[index];
    Pass<Network>& pass = tier.pass;
    const Quantizer& quantizer = quantizers_[k];
    const Lanes base = k == 0 ? blocks_.base() : Lanes{};
    if constexpr (Network::kPredicts) {
      context_.fill_taps(k, quantizer, pass);
      predict(network, adaptation, pass);
    }
    context_.fill_inputs(k, quantizer, pass);
    evaluate(network, adaptation, pass);

    const Lanes mean = Network::kPredicts ? pass.mean : Lanes{};
    Forecast forecast(scale(mean, splat(quantizer.reciprocal / 2)), spread_of(pass), tail_of(pass));
    forecast.origin = forecast.origin + base;
    if constexpr (Channel::kTrains) {
      channel.observe(network, pass, at.span, quantized_[k] - base, quantizer.step);
    }
    const Coded coded = channel.code(distributions_, forecast, at.span, quantized_[k]);

    quantized_[k] = coded.coefficients & at.present;
    const Lanes value = quantizer.dequantize(coded.coefficients - base) & at.present;
    Blocks& now = blocks_.current();
    now.value[kZigzag[k].cell] = value;
    now.residual[kZigzag[k].cell] = add_saturating(value, Lanes{} - mean) & at.present;
    context_.update(k, pass);
    learn(pass, coded.gradients, quantizer.log_eighths, adaptation);
  }

  const Distributions& distributions_;
  Quantizers quantizers_;
  Wavefront blocks_;
  Context context_;
  Tier<typename Prior::Low> low_;
  Tier<typename Prior::High> high_;
  Quantized quantized_{};
  std::array<ExtentModel, kSymbols> extents_;
  int usual_extent_ = 0;  // In sixteenths.
  bool guided_;
};

// Consecutive components of one resolution form a group and take their steps together, so each can
// consult the one before.
template <typename Prior>
class BandModel {
 public:
  BandModel(const Prior& prior, const jpeg::Grid& grid) {
    const auto& all = grid.components;
    for (size_t c = 0; c < all.size(); ++c) {
      const int width = grid.columns * all[c].h;
      if (c == 0 || all[c].h != all[c - 1].h || all[c].v != all[c - 1].v) {
        groups_.push_back({c, c, nullptr});
        if (c > 0) groups_.back().guide = std::make_unique<LumaGuide>(all[0], all[c], width);
      }
      groups_.back().end = c + 1;
      components_.push_back(std::make_unique<ComponentModel<Prior>>(prior, all[c], width, c > 0));
    }
  }

  // Codes up to 16 blocks of each component in a group. False once the band is complete.
  template <typename Channel>
  bool step(Channel& channel, const jpeg::Band& band) {
    const Group& group = groups_[group_];
    const jpeg::Plane& plane = band[group.first];
    const Position at = position(plane);
    if (group.guide) group.guide->step(at, band[0]);
    const Blocks* first = group.guide ? &group.guide->blocks() : &none_;
    const Blocks* second = &none_;
    for (size_t c = group.first; c < group.end; ++c) {
      components_[c]->step(channel, at, band[c], *first, *second);
      (c == 0 ? first : second) = &components_[c]->blocks();
    }
    if (++column_ < plane.width + at.rows - 1) return true;
    column_ = 0;
    if ((top_ += kLanes) < plane.height) return true;
    top_ = 0;
    if (++group_ < groups_.size()) return true;
    group_ = 0;
    first_band_ = false;
    return false;
  }

 private:
  struct Group {
    size_t first;
    size_t end;
    std::unique_ptr<LumaGuide> guide;
  };

  Position position(const jpeg::Plane& plane) const {
    static constexpr Numbers kIndexes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const Lanes lane = load(kIndexes.data());
    const int rows = std::min(kLanes, plane.height - top_);
    const Span span{std::max(0, column_ - plane.width + 1), std::min(rows, column_ + 1)};
    return {column_,
            top_,
            rows,
            span,
            greater(lane, splat(span.first - 1)) & greater(splat(span.end), lane),
            greater(splat(std::min(column_, kLanes)), lane),
            greater(lane, splat(first_band_ && top_ == 0 ? 0 : -1))};
  }

  Blocks none_;
  std::vector<std::unique_ptr<ComponentModel<Prior>>> components_;
  std::vector<Group> groups_;
  size_t group_ = 0;
  int top_ = 0;
  int column_ = 0;
  bool first_band_ = true;
};

}  // namespace plait::model::PLAIT_ISA
