// Turns a piece's coefficients into bytes, and those back into the file's own.
#pragma once

#include "jpeg/finder.h"
#include "jpeg/scan_output.h"
#include "model/model.h"

namespace plait::jpeg {

// Each piece can be encoded once. Only a progressive one uses more than one thread.
Bytes encode(const Found& found, model::Settings settings, int threads);

// Gives the sink exactly piece.length bytes, on the calling thread, or throws Malformed.
void decode(const Piece& piece, ByteView payload, model::Settings settings, int threads,
            const Sink& sink);

}  // namespace plait::jpeg
