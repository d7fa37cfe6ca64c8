// A table of nodes' ids and their parts.
#pragma once

#include "datasets/given_owners.h"

namespace halognn {

// `place` is asked only for an error.
PartId part_in(const OwnersRequest& request, std::string_view text,
               const std::function<std::string()>& place);

// The file must be one that can be read twice.
std::vector<PartId> owners_in_table(const OwnersRequest& request, const DatasetFile& dataset,
                                    const Notify& notify);

}  // namespace halognn
