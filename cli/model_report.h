// What 'info' says of a saved model.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "model/files/model_file.h"

namespace halognn {

nlohmann::ordered_json to_json(const Model& model);
std::string to_text(const Model& model);

}  // namespace halognn
