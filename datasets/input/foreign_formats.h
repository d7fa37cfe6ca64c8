// Formats that are not read. Each is refused by its name, with the way to convert it.
#pragma once

#include <string>
#include <string_view>

namespace halognn {

// `head` is the start of the file's content.
void refuse_foreign_signature(const std::string& file, std::string_view head);
// For those that a file's name gives away, though its content may not.
void refuse_foreign_ending(const std::string& file, std::string_view ending);

}  // namespace halognn
