// Trains one coefficient's network with Adam. The forward pass is the codec's own, in integers, so
// the weights learn to live with their rounding. Only the backward pass is in floating point.
#pragma once

#include <cstring>
#include <random>

#include "distribution.h"
#include "model/network.h"

namespace plait::train {

using namespace model;
using namespace model::PLAIT_ISA;

template <size_t kCount>
using Row = std::array<float, kCount>;

using Eight = float __attribute__((vector_size(32)));

// A row for each lane.
template <size_t kCount>
using Batch = std::array<Row<kCount>, kLanes>;

// The numbers in an array of lanes, each divided by `one`.
template <size_t kCount>
Batch<kCount> to_batch(const std::array<Lanes, kCount>& from, float one) {
  Batch<kCount> to;
#pragma GCC unroll 4
  for (size_t first = 0; first < kCount; first += kLanes) {
    const size_t count = std::min<size_t>(kLanes, kCount - first);
    std::array<Lanes, kLanes> rows{};
    std::copy_n(from.begin() + first, count, rows.begin());
    transpose(rows);
    for (int lane = 0; lane < kLanes; ++lane) {
      const Numbers row = numbers(rows[lane]);
#pragma GCC unroll 1
      for (size_t i = 0; i < count; ++i) to[lane][first + i] = static_cast<float>(row[i]) / one;
    }
  }
  return to;
}

// Inputs are trained around this value, which a layer's biases then absorb.
constexpr int kInputCentre = 32;

template <size_t kPairs>
Batch<2 * kPairs> unpair(const std::array<Lanes, kPairs>& pairs) {
  std::array<Lanes, 2 * kPairs> single;
  for (size_t i = 0; i < kPairs; ++i) {
    single[2 * i] = (pairs[i] & splat(255)) - splat(kInputCentre);
    single[2 * i + 1] = (pairs[i] >> 8) - splat(kInputCentre);
  }
  return to_batch(single, 32);
}

template <size_t kCount>
struct Weights {
  Row<kCount> values{};
  Row<kCount> gradients{};
  Row<kCount> momentum{};
  Row<kCount> variance{};

  void randomize(std::mt19937& random, float deviation) {
    std::normal_distribution<float> normal(0, deviation);
    for (float& value : values) value = normal(random);
  }

  void ascend(float rate, float most) {
    for (size_t i = 0; i < kCount; ++i) {
      momentum[i] += 0.1F * (gradients[i] - momentum[i]);
      variance[i] += 0.002F * (gradients[i] * gradients[i] - variance[i]);
      const float moved = values[i] + rate * momentum[i] / std::sqrt(variance[i] + 1e-2F);
      values[i] = std::min(std::max(moved - rate * 0.002F * moved, -most), most);
      gradients[i] = 0;
    }
  }

  std::array<int16_t, kCount> rounded(float one) const {
    std::array<int16_t, kCount> all;
    for (size_t i = 0; i < kCount; ++i) all[i] = static_cast<int16_t>(std::rint(values[i] * one));
    return all;
  }
};

template <size_t kIn, size_t kOut>
struct Matrix {
  std::array<Weights<kIn>, kOut> rows;

  void add_gradients(const Batch<kIn>& inputs, const Batch<kOut>& errors) {
    for (size_t unit = 0; unit < kOut; ++unit) {
      add_products<kLanes>(
          rows[unit].gradients, [&](size_t lane) { return inputs[lane].data(); },
          [&](size_t lane) { return errors[lane][unit]; });
    }
  }

  // An input that stands at `least` or `most` was cut off there, and passes no error on.
  Batch<kIn> input_errors(const Batch<kIn>& inputs, const Batch<kOut>& errors, float least,
                          float most) const {
    Batch<kIn> result{};
    for (int lane = 0; lane < kLanes; ++lane) {
      add_products<kOut>(
          result[lane], [&](size_t unit) { return rows[unit].values.data(); },
          [&](size_t unit) { return errors[lane][unit]; });
      for (size_t i = 0; i < kIn; i += 8) {
        const Eight input = eight(inputs[lane].data(), i);
        const Eight passed = ((input > least) & (input < most)) ? eight(result[lane].data(), i) : 0;
        std::memcpy(&result[lane][i], &passed, sizeof passed);
      }
    }
    return result;
  }

 private:
  static Eight eight(const float* from, size_t at) {
    Eight all;
    std::memcpy(&all, from + at, sizeof all);
    return all;
  }

  // Training spends its time here, so the sums are kept in registers.
  template <size_t kTerms, typename RowOf, typename FactorOf>
  static void add_products(Row<kIn>& total, const RowOf& row_of, const FactorOf& factor_of) {
    std::array<Eight, kIn / 8> sums;
#pragma GCC unroll 8
    for (size_t i = 0; i < sums.size(); ++i) sums[i] = eight(total.data(), 8 * i);
#pragma GCC unroll 1
    for (size_t term = 0; term < kTerms; ++term) {
#pragma GCC unroll 8
      for (size_t i = 0; i < sums.size(); ++i)
        sums[i] += eight(row_of(term), 8 * i) * factor_of(term);
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < sums.size(); ++i) {
      const Eight sum = sums[i];
      std::memcpy(&total[8 * i], &sum, sizeof sum);
    }
  }
};

template <typename Layer>
struct LayerStudent : Matrix<Layer::kInputs, Layer::kUnits> {
  Weights<Layer::kUnits> biases;

  void randomize(std::mt19937& random) {
    for (auto& row : this->rows) row.randomize(random, 0.6F / std::sqrt(float{Layer::kInputs}));
    biases.values.fill(0.4F);
  }

  void learn(const Batch<Layer::kInputs>& inputs, const Batch<Layer::kUnits>& errors) {
    this->add_gradients(inputs, errors);
    for (const auto& lane : errors) {
      for (int unit = 0; unit < Layer::kUnits; ++unit) biases.gradients[unit] += lane[unit];
    }
  }

  void ascend(float rate, Layer& layer) {
    biases.ascend(rate, 8);
    layer.biases = biases.rounded(2048);
    for (int unit = 0; unit < Layer::kUnits; ++unit) {
      this->rows[unit].ascend(rate, 127.F / 64);
      const auto bytes = this->rows[unit].rounded(64);
      int sum = 0;
      for (const int byte : bytes) sum += byte;
      layer.biases[unit] = static_cast<int16_t>(layer.biases[unit] - sum * kInputCentre);
      for (int i = 0; i < Layer::kInputs; i += 2) {
        layer.pairs[Layer::index(i / 2, unit)] =
            static_cast<int16_t>(bytes[i + 1] << 8 | (bytes[i] & 255));
      }
    }
  }
};

template <typename Network>
class Student {
 public:
  Student() {
    std::mt19937 random(1);
    first_.randomize(random);
    if constexpr (Network::kMiddle > 0) second_.randomize(random);
    for (auto& row : head_.rows) row.randomize(random, 0.03F);
  }

  // Returns the log-likelihood of the coefficients.
  float observe(const Pass<Network>& pass, Span span, Lanes coefficients, float step) {
    const Batch<kOutputs> outputs = to_batch(pass.outputs, 512);
    const Batch<kPredictors> predictions = to_batch(pass.predictions, 8);
    const Numbers x = numbers(coefficients);
    const Numbers mean = numbers(pass.mean);
    Row<kLanes> octaves, powers, per_spread;
    for (int i = 0; i < kLanes; ++i) {
      octaves[i] = std::clamp(outputs[i][kSpreadOutput], kLeastOctave, kMostOctave);
      powers[i] = power_of(2 * std::clamp(outputs[i][kTailOutput], -kMostTail, kMostTail) + 4);
    }
    std::array<Row<kLanes>, 4> found;
    for (int i = 0; i < kLanes; ++i) {
      per_spread[i] = std::exp(-kLog2 * octaves[i]);
      const float miss = static_cast<float>(x[i]) - static_cast<float>(mean[i]) / (16 * step);
      const Likelihood it =
          likelihood((miss - 0.5F) * per_spread[i], (miss + 0.5F) * per_spread[i], powers[i]);
      found[0][i] = it.log;
      found[1][i] = it.by_mean;
      found[2][i] = it.by_octave;
      found[3][i] = it.by_power;
    }
    Batch<kOutputs> errors{};
    std::array<Batch<1>, kPredictors> tap_errors{};
    float log_likelihood = 0;
    for (int i = span.first; i < span.end; ++i) {
      log_likelihood += found[0][i];
      const Row<kOutputs>& out = outputs[i];
      errors[i][kSpreadOutput] = within(out[kSpreadOutput], kLeastOctave, kMostOctave, found[2][i]);
      errors[i][kTailOutput] =
          within(out[kTailOutput], -kMostTail, kMostTail, 2 * kPowerPerTail * found[3][i]);
      const float by_mean = std::clamp(found[1][i], -4.F, 4.F) * per_spread[i] / step;
      for (int j = 0; Network::kPredicts && j < kPredictors; ++j) {
        const float gate = out[kFirstGate + j];
        errors[i][kFirstGate + j] = within(gate, -1, 1, by_mean * predictions[i][j]);
        tap_errors[j][i][0] = by_mean * std::clamp(1 + gate, 0.F, 2.F);
      }
    }
    for (int j = 0; Network::kPredicts && j < kPredictors; ++j) {
      taps_[j].add_gradients(to_batch(pass.taps[j], 16), tap_errors[j]);
    }
    propagate(pass, errors);
    ++batches_;
    return log_likelihood;
  }

  // Updates the network once it has been observed often enough.
  void ascend(float rate, int least_batches, Network& network) {
    if (batches_ < least_batches) return;
    batches_ = 0;
    rate *= std::min(1.F, static_cast<float>(++updates_) / 200);
    first_.ascend(rate, network.first);
    if constexpr (Network::kMiddle > 0) second_.ascend(rate, network.second);
    for (int i = 0; i < kOutputs; ++i) {
      head_.rows[i].ascend(rate, 3.5F);
      std::ranges::copy(head_.rows[i].rounded(8192), network.outputs[i].begin());
    }
    for (int i = 0; i < kPredictors; ++i) {
      taps_[i].rows[0].ascend(rate / 2, 1.6F);
      network.taps[i] = taps_[i].rows[0].rounded(16384);
    }
  }

 private:
  static constexpr float kLeastOctave = -kUnitSpread / 8.F;
  static constexpr float kMostOctave = kMaxShift + 1;
  static constexpr float kMostTail = (kTails - 1) / 4.F;

  // Out of its range an output has no effect, so it is drawn back.
  static float within(float value, float least, float most, float gradient) {
    gradient = std::clamp(gradient, -10.F, 10.F);
    if (value < least) return std::max(gradient, 0.F) + 1e-4F * (least - value);
    if (value > most) return std::min(gradient, 0.F) + 1e-4F * (most - value);
    return gradient;
  }

  void propagate(const Pass<Network>& pass, const Batch<kOutputs>& output_errors) {
    const Batch<Network::kHidden> hidden = to_batch(pass.hidden, 2048);
    head_.add_gradients(hidden, output_errors);
    Batch<Network::kHidden> errors = head_.input_errors(hidden, output_errors, 0, 16);
    for (auto& lane : errors) lane.back() = 0;
    if constexpr (Network::kMiddle > 0) {
      const auto middle = unpair(pass.middle);
      second_.learn(middle, errors);
      first_.learn(unpair(pass.inputs), second_.input_errors(middle, errors, -kInputCentre / 32.F,
                                                             (127 - kInputCentre) / 32.F));
    } else {
      first_.learn(unpair(pass.inputs), errors);
    }
  }

  LayerStudent<decltype(Network::first)> first_;
  LayerStudent<decltype(Network::second)> second_;
  Matrix<Network::kHidden, kOutputs> head_;
  std::array<Matrix<kTaps, 1>, kPredictors> taps_;
  int batches_ = 0;
  int updates_ = 0;
};

}  // namespace plait::train
