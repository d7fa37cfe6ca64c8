// Tells from a list of edges whether its sources and its targets have ids of their own, as users
// and movies do, and what to call them. Without a sure sign, they are one set of nodes.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "datasets/import_options.h"

namespace halognn {

// What to call the sources and the targets, where each have ids of their own.
using IdSets = std::array<std::string, 2>;

// "User ID", "users", "uid" and Neo4j's ":START_ID(User)" give "user".
std::string kind_named_by(std::string_view column);
// By the names of an edge table's columns, such as user_id and movie_id.
std::optional<IdSets> id_sets_of_columns(std::string_view source, std::string_view target);
// By a comment, as KONECT's "% bip".
std::optional<IdSets> id_sets_of_comment(std::string_view comment);

// The sides that an earlier import found count for more than what this file `shows`.
std::optional<IdSets> sides_of(std::optional<IdSets> shows, const ImportOptions& options);

}  // namespace halognn
