// Decides which loops of a nest can be tiled, jammed and unrolled.
#pragma once

#include "frontend/nests/loops.h"
#include "rtl/reshaping.h"

namespace rtlcc::frontend {

struct Verdict {
  rtl::SurveyedNest survey;  // Its reasons, `tiled_loops`, `jam_pays` and `footprint`.
  int first_tiled = 0;       // Levels of the nest.
  int jammed = 0;
};

Verdict judge(const Nest& nest, const FunctionLoops& context, const Entity& function,
              const Options& options);

}  // namespace rtlcc::frontend
