// Makes a .weights file:  train default|best ROUNDS OUTPUT JPEG...
//
// Many encoders take turns, each on a random crop of a random photo, and adapt as they would in
// use. So the weights are trained to be a good place from which to start adapting.
#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <string>
#include <tuple>

#include "jpeg/finder.h"
#include "model/band_model.h"
#include "student.h"

namespace plait::train {
namespace {

constexpr int kEncoders = 32;
constexpr int kCropColumns = 96;
constexpr int kCropRows = 32;
constexpr float kPeakRate = 0.004F;

struct Photo {
  jpeg::Grid grid;
  std::shared_ptr<jpeg::Coefficients> blocks;
};

void read_photos(const std::string& path, std::vector<Photo>& photos) {
  std::ifstream in(path, std::ios::binary);
  const Bytes file{std::istreambuf_iterator<char>(in), {}};
  for (const jpeg::Found& found : jpeg::find_pieces(file, {}).pieces) {
    const jpeg::Grid& grid = found.piece.grid;
    if (grid.columns < 32 || grid.rows < kLanes) continue;
    auto blocks = found.progressive;
    if (!blocks) {
      blocks = std::make_shared<jpeg::Coefficients>(grid);
      jpeg::expand(found.tokens, found.piece, blocks->band(0, grid.rows), grid.rows);
    }
    photos.push_back({grid, blocks});
  }
}

Photo crop(const Photo& photo, std::mt19937& random) {
  const jpeg::Grid& whole = photo.grid;
  const jpeg::Grid grid{std::min(whole.columns, kCropColumns),
                        std::min(whole.rows / kLanes * kLanes, kCropRows), whole.components};
  const int left = std::uniform_int_distribution(0, whole.columns - grid.columns)(random);
  const int top = std::uniform_int_distribution(0, whole.rows - grid.rows)(random);
  const auto blocks = std::make_shared<jpeg::Coefficients>(grid);
  const jpeg::Band from = photo.blocks->band(top, grid.rows);
  const jpeg::Band to = blocks->band(0, grid.rows);
  for (size_t c = 0; c < to.size(); ++c) {
    for (int y = 0; y < to[c].height; ++y) {
      std::copy_n(&from[c].at(left * grid.components[c].h, y), to[c].width, &to[c].at(0, y));
    }
  }
  return {grid, blocks};
}

// A channel that writes nothing, and shows each coefficient to its network's student.
template <typename Prior>
class Teacher {
 public:
  static constexpr bool kDecodes = false;
  static constexpr bool kTrains = true;

  explicit Teacher(Prior& prior) {
    for (auto& network : prior.low) enrol(network);
    for (auto& network : prior.high) enrol(network);
  }

  void ascend(float rate) {
    for (auto& [network, student] : std::get<0>(students_)) student.ascend(rate, 24, *network);
    for (auto& [network, student] : std::get<1>(students_)) student.ascend(rate, 24, *network);
  }

  int code_extent(const ExtentModel& /*model*/, int extent) {
    ++steps;
    return extent;
  }

  template <typename Network>
  void observe(const Network& network, const Pass<Network>& pass, Span span, Lanes x, int step) {
    auto& student = students<Network>().find(&network)->second;
    nats -= student.observe(pass, span, x, static_cast<float>(step));
  }

  Coded code(const Distributions& table, const Forecast& forecast, Span span, Lanes coefficients) {
    const Numbers offsets = numbers(with_sign(coefficients - forecast.origin, forecast.sign));
    const Numbers shifts = numbers(forecast.shift);
    const Numbers rows = numbers(forecast.row);
    Numbers gradients{};
    for (int i = span.first; i < span.end; ++i) {
      const int high = offsets[i] >> shifts[i];
      const int symbol = std::abs(high) <= kCentre ? high + kCentre : kEscape;
      const size_t index = static_cast<uint16_t>(rows[i]) + symbol;
      ++counts[index];
      gradients[i] = table.gradients[index];
    }
    return {coefficients, load(gradients.data())};
  }

  std::vector<double> counts = std::vector<double>(size_t{kRows} * kSymbols);
  double nats = 0;
  double steps = 0;

 private:
  template <typename Network>
  using Students = std::map<Network*, Student<Network>, std::less<>>;

  template <typename Network>
  Students<Network>& students() {
    return std::get < std::is_same_v<Network, typename Prior::Low> ? 0 : 1 > (students_);
  }

  template <typename Network>
  void enrol(Network& network) {
    students<Network>()[&network].ascend(0, 0, network);
  }

  std::tuple<Students<typename Prior::Low>, Students<typename Prior::High>> students_;
};

template <typename Prior>
struct Lesson {
  Lesson(const Prior& prior, const Photo& cropped)
      : photo(cropped),
        band(cropped.blocks->band(0, cropped.grid.rows)),
        model(prior, photo.grid) {}

  Photo photo;
  jpeg::Band band;
  BandModel<Prior> model;
};

template <typename Prior>
void train(const std::vector<Photo>& photos, int rounds, const std::string& output) {
  const auto prior = std::make_unique<Prior>();
  Teacher<Prior> teacher(*prior);
  tabulate(teacher.counts, prior->distributions);
  std::mt19937 random(1);
  std::array<std::unique_ptr<Lesson<Prior>>, kEncoders> lessons;
  for (int round = 1; round <= rounds; ++round) {
    for (auto& lesson : lessons) {
      if (!lesson) {
        const Photo& photo = photos[random() % photos.size()];
        lesson = std::make_unique<Lesson<Prior>>(*prior, crop(photo, random));
      }
      if (!lesson->model.step(teacher, lesson->band)) lesson.reset();
    }
    const float rate = kPeakRate * (1 - static_cast<float>(round) / static_cast<float>(rounds));
    teacher.ascend(rate);
    if (round == rounds * 3 / 4) std::ranges::fill(teacher.counts, 0);
    if (round % std::max(1, rounds / 10) == 0) {
      std::cerr << "round " << round << ": " << teacher.nats / kLog2 / teacher.steps
                << " bits a step\n";
      teacher.nats = teacher.steps = 0;
    }
  }
  tabulate(teacher.counts, prior->distributions);
  std::ofstream out(output, std::ios::binary);
  out.exceptions(std::ios::failbit | std::ios::badbit);
  out.write(reinterpret_cast<const char*>(prior.get()), sizeof *prior);
  out.close();
}

void run(const std::vector<std::string>& arguments) {
  if (arguments.size() < 4 || (arguments[0] != "default" && arguments[0] != "best")) {
    throw std::invalid_argument("Usage: train default|best ROUNDS OUTPUT JPEG...");
  }
  std::vector<Photo> photos;
  for (size_t i = 3; i < arguments.size(); ++i) read_photos(arguments[i], photos);
  if (photos.empty()) throw std::invalid_argument("None of the files holds a large enough JPEG.");
  const auto train_level = arguments[0] == "best" ? train<BestPrior> : train<DefaultPrior>;
  train_level(photos, std::stoi(arguments[1]), arguments[2]);
}

}  // namespace
}  // namespace plait::train

int main(int count, char** arguments) {
  try {
    plait::train::run({arguments + 1, arguments + count});
    return 0;
  } catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
  }
}
