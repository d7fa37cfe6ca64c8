// The one error that is the user's to fix. Every other exception is a failure of the run.
#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace halognn {

// The message names the file, the place, the value and the remedy.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> message, Args&&... args)
      : std::runtime_error(fmt::format(message, std::forward<Args>(args)...)) {}
};

}  // namespace halognn
