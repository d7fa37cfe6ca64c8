// Errors that are the user's to fix. Every other exception is a failure of the run.
#pragma once

#include <fmt/format.h>

#include <memory>
#include <new>
#include <stdexcept>
#include <string>
#include <utility>

#include "base/text.h"

namespace halognn {

// The message names the file, the place, the value and the remedy.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> message, Args&&... args)
      : std::runtime_error(fmt::format(message, std::forward<Args>(args)...)) {}
};

// An allocation would pass the limit that the user set.
class OverBudget : public std::bad_alloc {
 public:
  explicit OverBudget(std::string message)
      : message_(std::make_shared<std::string>(std::move(message))) {}
  [[nodiscard]] const char* what() const noexcept override { return message_->c_str(); }

 private:
  std::shared_ptr<const std::string> message_;  // Copying an exception must not throw.
};

// Thrown on every rank of a job at once, so that one can report it and all can end in good order.
class SharedError : public std::runtime_error {
 public:
  SharedError(const std::string& message, bool from_input)
      : std::runtime_error(message), from_input_(from_input) {}
  [[nodiscard]] bool from_input() const { return from_input_; }

 private:
  bool from_input_;
};

// A user's text as a message shows it: in quotes, escaped, and cut if it is long.
inline std::string quote(std::string_view text) {
  constexpr std::size_t longest = 60;
  return fmt::format("{:?}{}", text.substr(0, letter_start(text, longest)),
                     text.size() > longest ? "..." : "");
}

inline bool is_input_error(const std::exception& error) {
  if (const auto* shared = dynamic_cast<const SharedError*>(&error)) return shared->from_input();
  return dynamic_cast<const InputError*>(&error) != nullptr ||
         dynamic_cast<const OverBudget*>(&error) != nullptr;
}

inline std::string describe(const std::exception& error) {
  if (is_input_error(error) || dynamic_cast<const std::bad_alloc*>(&error) == nullptr)
    return error.what();
  return "out of memory; use more machines, a smaller model or a smaller graph";
}

}  // namespace halognn
