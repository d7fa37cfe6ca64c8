// When a trial's run has shown what it can do. Both rules read validation scores alone, and no
// clock.
#pragma once

#include "tune/trials.h"

namespace halognn {

// No run is judged sooner.
inline constexpr Count fewest_judged_epochs = 40;

// Whether the last two fifths of its epochs, and at least 70, have brought next to nothing.
bool has_levelled_off(const Judge& judge, const Outcome& run);
// Whether it is behind where the leader was at this epoch, and would stay behind even if it gained
// twice as much again as in the last half of its epochs.
bool is_hopeless(const Judge& judge, const Outcome& run, const Outcome& leader);

}  // namespace halognn
