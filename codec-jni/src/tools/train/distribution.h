// The family of distributions that the networks are trained to choose from: a logistic whose
// argument z is bent to z * (1 + z^2 / 4)^p. It is about Gaussian at p = 0.2, and has ever heavier
// tails below 0.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "model/prior.h"

namespace plait::train {

constexpr float kLog2 = 0.693147F;
constexpr float kPowerPerTail = 0.07F;

// `tail` is counted in rows of the table, from 0 to kTails.
inline float power_of(float tail) { return -0.36F + kPowerPerTail * tail; }

struct Likelihood {
  float log;
  float by_mean;  // In spreads.
  float by_octave;
  float by_power;
};

// Of the interval from `low` to `high`, which are counted in spreads from the mean.
inline Likelihood likelihood(float low, float high, float power) {
  const float log_low = std::log(1 + low * low / 4);
  const float log_high = std::log(1 + high * high / 4);
  const float bend_low = std::exp(power * log_low);
  const float bend_high = std::exp(power * log_high);
  const float a = low * bend_low;
  const float b = high * bend_high;
  const float above_a = 1 / (1 + std::exp(std::min(a, 40.F)));
  const float below_b = 1 / (1 + std::exp(std::min(-b, 40.F)));
  const float inside = std::max(1 - std::exp(std::max(a - b, -40.F)), 1e-5F);
  const float by_a = above_a - 1 / inside;
  const float by_b = 1 / inside - below_b;
  const float by_low = by_a * bend_low * (1 + 2 * power * low * low / (4 + low * low));
  const float by_high = by_b * bend_high * (1 + 2 * power * high * high / (4 + high * high));
  return {std::log(above_a * below_b * inside + 1e-9F), -by_low - by_high,
          -kLog2 * (by_low * low + by_high * high), by_a * a * log_low + by_b * b * log_high};
}

// The tables follow the counts of the symbols that training saw, and the family where it saw few.
inline void tabulate(const std::vector<double>& counts, model::Distributions& table) {
  using namespace model;
  constexpr float kFamilyWeight = 2000;
  table = {};
  for (int row = 0; row < kRows; ++row) {
    const auto fraction = static_cast<float>(row % kFractions) / 16;
    const auto eighths = static_cast<float>(row / kFractions % kSpreads - kUnitSpread);
    const int tail = row / kFractions / kSpreads;
    const float spread = std::exp2((eighths + 0.5F) / 8);
    std::array<float, kSymbols> weights{};
    float escaped = 1;
    float total = 0;
    for (int symbol = 0; symbol < kSymbols; ++symbol) {
      const float x = static_cast<float>(symbol - kCentre) - fraction;
      const Likelihood it = likelihood((x - 0.5F) / spread, (x + 0.5F) / spread,
                                       power_of(static_cast<float>(tail) + 0.5F));
      const float probability = symbol == kEscape ? std::max(escaped, 0.F) : std::exp(it.log);
      escaped -= probability;
      total += weights[symbol] =
          kFamilyWeight * probability + static_cast<float>(counts[row * kSymbols + symbol]);
      const auto byte = [](float value) { return std::clamp(std::lround(value), -127L, 127L); };
      const long by_mean = symbol == kEscape ? 0 : byte(32 * it.by_mean);
      table.gradients[row * kSymbols + symbol] =
          static_cast<int16_t>(by_mean << 8 | (byte(16 * it.by_octave) & 255));
    }
    std::array<int, kSymbols> sizes{};
    int spare = kCertain;
    for (int i = 0; i < kSymbols; ++i) {
      spare -= sizes[i] = std::max(1, static_cast<int>(std::lround(weights[i] / total * kCertain)));
    }
    *std::ranges::max_element(sizes) += spare;
    for (int i = 1; i < kSymbols; ++i) {
      int16_t& start = table.starts[row * kSymbols + i];
      start = static_cast<int16_t>(table.starts[row * kSymbols + i - 1] + sizes[i - 1]);
    }
  }
}

}  // namespace plait::train
