// Which of the values among labels mean no label.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/ids.h"

namespace halognn {

struct LabelValue {
  enum class Meaning { a_class, none, doubtful };

  std::string name;
  std::string place;  // Of its first node.
  Count nodes = 0;
  Meaning meaning = Meaning::a_class;
};

// 7 and 7.0 are one class, but 007 is a name, and 1,000 may not be 1.
std::optional<double> label_number(std::string_view text);

// The same, but it may be as a spreadsheet shows it: 12% or $1,200.
std::optional<double> label_amount(std::string_view text, bool decimal_comma = false);

// Whether the classes are numbers, apart from words that may mean no label.
bool are_numbers(const std::vector<LabelValue>& values);

// Words such as NA and unknown. Among numbers, NA means none. Among short codes it is a class, and
// among other words it is in doubt, as unknown always is.
void judge_words(std::vector<LabelValue>& values);
// Numbers such as -1, -100 and 255. -1 means none beside 0, 1, 2 and so on. It is a class beside
// just 1, or among other negative numbers. A filler far beyond the others is in doubt.
void judge_numbers(std::vector<LabelValue>& values, bool from_array);

}  // namespace halognn
