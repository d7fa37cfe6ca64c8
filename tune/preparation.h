// What comes before a search loads its graph.
#pragma once

#include "tune/journal.h"
#include "tune/search_space.h"
#include "tune/tune.h"

namespace halognn {

// Collective. Takes the flags that were left out from the search that this one resumes.
void inherit_flags(Communicator& ranks, TuneOptions& options, const Settings& others);

// Refuses a search that could have no result. Returns the first trial that can run.
Trial check_search(const SearchSpace& space, const std::vector<Choices>& grid,
                   DatasetSummary dataset);

// That of a search without trials. `first` is what check_search() returns.
Journal new_journal(TuneOptions& options, const SearchSpace& space, const DatasetSummary& dataset,
                    const Trial& first);

}  // namespace halognn
