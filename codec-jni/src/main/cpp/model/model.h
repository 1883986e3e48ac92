// The entropy coder of DCT coefficients. docs/jpeg.md explains the model.
#pragma once

#include <memory>

#include "common/bytes.h"
#include "jpeg/blocks.h"
#include "model/prior.h"

namespace plait::model {

enum class Level { kDefault, kBest };

// The model codes so many rows of blocks at once. Fewer take just as long.
constexpr int kStripeRows = 16;

struct Settings {
  Level level = Level::kDefault;
  bool portable = false;  // Leaves AVX2 unused. The bytes are the same.
};

// Codes a grid band by band, from the top, and learns as it goes. One thread owns it.
class Coder {
 public:
  virtual ~Coder() = default;

  // An encoder reads the band's blocks and a decoder overwrites them.
  virtual void code(const jpeg::Band& band) = 0;

  // An encoder returns its output. A decoder checks that it has used all of its input.
  virtual Bytes finish() = 0;
};

// Makes a decoder of `input`, which must outlive it, or an encoder if that is null.
std::unique_ptr<Coder> make_coder(Settings settings, const jpeg::Grid& grid, const ByteView* input);

const DefaultPrior& default_prior();
const BestPrior& best_prior();

bool has_avx2();

// coder.cpp is compiled once for each.
namespace portable {
std::unique_ptr<Coder> make_coder(Level level, const jpeg::Grid& grid, const ByteView* input);
}
namespace avx2 {
std::unique_ptr<Coder> make_coder(Level level, const jpeg::Grid& grid, const ByteView* input);
}

}  // namespace plait::model
