// What a program that drives halognn must know of it, such as the Python package.
#pragma once

#include "cli/command.h"

namespace halognn {

// JSON with each command's flags, and the file of the MPI library that is loaded.
std::string description_of(const std::vector<Command>& commands);

}  // namespace halognn
