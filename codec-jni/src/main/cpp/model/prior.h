// What a level knows before it sees an image: the layout of the .weights files, little-endian.
// "Qn" is a fixed-point number with n bits after the point.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace plait::model {

// A coefficient's distribution is one row of a table, chosen by its spread, by how far its mean
// lies from a whole number, and by the weight of its tails.
constexpr int kSpreads = 44;     // In eighths of an octave. Wider ones shed low bits to fit.
constexpr int kUnitSpread = 36;  // Where a logistic distribution's scale is one quantization step.
constexpr int kMaxShift = 7;
constexpr int kFractions = 8;  // In sixteenths.
constexpr int kTails = 8;
constexpr int kRows = kTails * kSpreads * kFractions;
constexpr int kSymbols = 16;
constexpr int kCentre = 7;  // The symbol of the mean.
constexpr int kEscape = 15;
constexpr int kProbabilityBits = 15;
constexpr int kCertain = 1 << kProbabilityBits;

struct Distributions {
  // Cumulative frequencies. A row ends, modulo kCertain, at the 0 with which the next one begins.
  std::array<int16_t, (kRows + 1) * kSymbols> starts;
  // The gradient of a symbol's log-probability: by the mean (high byte, Q5, in spreads) and by
  // the spread (low byte, Q4, in octaves).
  std::array<int16_t, kRows * kSymbols> gradients;
};

// The mean is a gated sum of three linear predictors: from above, from the left, and the rest.
constexpr int kPredictors = 3;
constexpr int kTaps = 16;

// The network's outputs, in Q9. A gate for each predictor follows these two.
constexpr int kSpreadOutput = 0;
constexpr int kTailOutput = 1;
constexpr int kFirstGate = 2;
constexpr int kOutputs = kFirstGate + kPredictors;

// Takes Q5 inputs, two to a lane, to Q11 sums.
template <int kIn, int kOut>
struct Layer {
  static constexpr int kInputs = kIn;
  static constexpr int kUnits = kOut;

  std::array<int16_t, std::max(kIn / 2 * kOut, 1)> pairs;  // Two Q6 bytes each.
  std::array<int16_t, kOut> biases;

  static constexpr int index(int pair, int unit) {
    return (unit / 8 * (kIn / 2) + pair) * 8 + unit % 8;
  }
};

// How much a network is told. Each includes the one before.
enum class Sight {
  kSizes,  // The sizes of nearby coefficients. The mean is taken to be zero.
  kSigns,  // Predictions of the value.
  kAll,
};

// It has a middle layer unless kMiddleUnits is 0.
template <Sight kItsSight, int kMiddleUnits, int kHiddenUnits>
struct Net {
  static constexpr Sight kSight = kItsSight;
  static constexpr bool kPredicts = kSight != Sight::kSizes;
  static constexpr int kGuides = kSight == Sight::kAll ? 8 : kPredicts ? 4 : 0;
  static constexpr int kInputs = kSight == Sight::kAll ? 64 : kPredicts ? 32 : 16;
  static constexpr int kMiddle = kMiddleUnits;
  static constexpr int kHidden = kHiddenUnits;

  Layer<kInputs, kMiddle == 0 ? kHidden : kMiddle> first;
  Layer<kMiddle, kHidden> second;
  std::array<std::array<int16_t, std::max(kHidden, 16)>, kOutputs> outputs;  // Q13
  std::array<std::array<int16_t, kTaps>, kPredictors> taps;                  // Q14
};

// Each coefficient has its own network: one in the first component, another in the later ones. The
// first few in zigzag order hold most of the bits, and may get larger ones.
template <int kFirstLow, int kLaterLow, typename LowNet, typename HighNet>
struct alignas(64) Prior {
  using Low = LowNet;
  using High = HighNet;

  Distributions distributions;
  std::array<Low, kFirstLow + kLaterLow> low;
  std::array<High, 2 * 64 - kFirstLow - kLaterLow> high;

  std::span<const Low> low_of(bool later) const {
    return later ? std::span(low).last(kLaterLow) : std::span(low).first(kFirstLow);
  }

  std::span<const High> high_of(bool later) const {
    return later ? std::span(high).last(64 - kLaterLow) : std::span(high).first(64 - kFirstLow);
  }
};

using DefaultPrior = Prior<10, 6, Net<Sight::kSigns, 0, 16>, Net<Sight::kSizes, 0, 8>>;
using BestPrior = Prior<21, 21, Net<Sight::kAll, 40, 32>, Net<Sight::kAll, 40, 32>>;

}  // namespace plait::model
