// The tables of a made-up shop, on which the manual's guides work.
#pragma once

#include <map>
#include <string>

namespace halognn {

// The text of each CSV file, by its name. It is the same every time.
std::map<std::string, std::string> example_shop();

}  // namespace halognn
