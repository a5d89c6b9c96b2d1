// Random sequences of one length (Kulkarni 4.3.2).
#include "search/population.h"

namespace rtlcc::search {
namespace {

Ending run(Search& search, const Parameters& parameters) {
  return repeat_while_improving(search, parameters.patience, [&] {
    search.evaluate(search.random_sequence(parameters.length_or(6)));
  });
}

}  // namespace

Strategy random_sampling() { return {"random", "samples sequences of one length", run}; }

}  // namespace rtlcc::search
