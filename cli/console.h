// Results go to standard output; notes, progress and errors to standard error. They quote users'
// text, so control codes are escaped and the password of an address is hidden.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "base/notify.h"

namespace halognn {

class Console {
 public:
  // Every rank but the root gets a silent console.
  explicit Console(bool silent);

  void result(const std::string& text);
  // Like a file, it keeps its bytes unless a terminal would show them.
  void data(std::string_view text);
  void note(const std::string& line);
  void notes(const std::string& lines);
  void error(const std::string& message) { note("halognn: error: " + message); }
  [[nodiscard]] Notify notifier() {
    return [this](const std::string& line) { note(line); };
  }

  // From now on, progress is for a program to read: lines of JSON on standard error.
  void give_events() { gives_events_ = true; }
  [[nodiscard]] bool gives_events() const { return gives_events_; }
  void event(const nlohmann::ordered_json& json);

  [[nodiscard]] bool has_status() const { return terminal_ || gives_events_; }
  // Redraws the current line of a terminal.
  void status(const std::string& line);

 private:
  void end_status();

  bool silent_;
  bool terminal_;
  bool gives_events_ = false;
  bool status_shown_ = false;
};

std::string format_seconds(double seconds);

}  // namespace halognn
