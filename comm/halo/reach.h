// Names for the sets of vertices that a pass needs.
#pragma once

#include <compare>

#include "base/ids.h"

namespace halognn {

// The loss reads the training vertices, and the scores the validation and test vertices.
enum class Goal { everything, loss, scores };

// A goal's own vertices, and those from which at most `hops` edges lead to one.
struct Vertices {
  Goal goal = Goal::everything;
  Count hops = 0;

  auto operator<=>(const Vertices&) const = default;  // NOLINT(modernize-use-nullptr)
};

// What a sum covers: the vertices at which it must be right, and those that its matrices have rows
// for.
struct Reach {
  Vertices wanted;
  Vertices sources;
  Vertices destinations;

  auto operator<=>(const Reach&) const = default;  // NOLINT(modernize-use-nullptr)
};

}  // namespace halognn
