// Compiled once for each instruction set.
#include "model/band_model.h"
#include "model/model.h"

namespace plait::model::PLAIT_ISA {
namespace {

template <typename Prior, typename Channel>
class BandCoder final : public Coder {
 public:
  BandCoder(const Prior& prior, const jpeg::Grid& grid, Channel channel)
      : model_(prior, grid), channel_(std::move(channel)) {}

  void code(const jpeg::Band& band) override {
    while (model_.step(channel_, band)) {
    }
  }

  Bytes finish() override { return channel_.finish(); }

 private:
  BandModel<Prior> model_;
  Channel channel_;
};

template <typename Prior>
std::unique_ptr<Coder> make(const Prior& prior, const jpeg::Grid& grid, const ByteView* input) {
  if (input == nullptr) return std::make_unique<BandCoder<Prior, Encoder>>(prior, grid, Encoder());
  return std::make_unique<BandCoder<Prior, Decoder>>(prior, grid, Decoder(*input));
}

}  // namespace

std::unique_ptr<Coder> make_coder(Level level, const jpeg::Grid& grid, const ByteView* input) {
  return level == Level::kBest ? make(best_prior(), grid, input)
                               : make(default_prior(), grid, input);
}

}  // namespace plait::model::PLAIT_ISA
