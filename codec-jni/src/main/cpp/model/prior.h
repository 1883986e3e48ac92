// What a level knows before it sees an image: the layout of the .weights files, little-endian.
// "Qn" is a fixed-point number with n bits after the point.
#pragma once

#include <array>
#include <cstdint>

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

  std::array<int16_t, kIn / 2 * kOut> pairs;  // Two Q6 bytes each.
  std::array<int16_t, kOut> biases;

  static constexpr int index(int pair, int unit) {
    return (unit / 8 * (kIn / 2) + pair) * 8 + unit % 8;
  }
};

template <int kHidden>
struct Head {
  std::array<std::array<int16_t, kHidden>, kOutputs> outputs;  // Q13
  std::array<std::array<int16_t, kTaps>, kPredictors> taps;    // Q14
};

struct DefaultNetwork {
  static constexpr bool kDeep = false;
  static constexpr int kGuides = 4;
  static constexpr int kInputs = 32;
  static constexpr int kHidden = 16;

  Layer<kInputs, kHidden> first;
  Head<kHidden> head;
};

struct BestNetwork {
  static constexpr bool kDeep = true;
  static constexpr int kGuides = 8;
  static constexpr int kInputs = 64;
  static constexpr int kHidden = 32;

  Layer<kInputs, 40> first;
  Layer<40, kHidden> second;
  Head<kHidden> head;
};

// One network for each coefficient of the first component, then one for each of the others'.
constexpr int kNetworks = 2 * 64;

template <typename Network>
struct alignas(64) Prior {
  Distributions distributions;
  std::array<Network, kNetworks> networks;
};

}  // namespace plait::model
