#include "cli/console.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <system_error>

namespace halognn {
namespace {

// Progress that cannot be shown is no reason to stop a run.
void write_to_errors(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

Console::Console(bool silent) : silent_(silent), terminal_(isatty(STDERR_FILENO) != 0) {}

void Console::result(const std::string& text) {
  if (silent_) return;
  end_status();
  fmt::print("{}", text);
  if (std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

void Console::note(const std::string& line) {
  if (silent_) return;
  end_status();
  write_to_errors(line + '\n');
}

void Console::status(const std::string& line) {
  if (silent_) return;
  write_to_errors(fmt::format("\r{}\x1b[K", line));
  status_shown_ = true;
}

void Console::end_status() {
  if (status_shown_) write_to_errors("\n");
  status_shown_ = false;
}

std::string format_seconds(double seconds) {
  if (seconds < 0.9995) return fmt::format("{:.3g} ms", seconds * 1000);
  if (seconds < 60) return fmt::format("{:.3g} s", seconds);
  const long whole = std::lround(seconds);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace halognn
