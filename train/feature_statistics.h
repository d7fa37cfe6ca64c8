#pragma once

#include "comm/communicator.h"
#include "model/normalisation.h"

namespace halognn {

// Collective. Measures what `kind` needs over all `nodes` of the graph; `features` are this rank's.
Normalisation fit_normalisation(Communicator& ranks, Normalise kind, const Features& features,
                                Count nodes);

}  // namespace halognn
