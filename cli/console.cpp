#include "cli/console.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <system_error>

#include "base/text.h"

namespace halognn {
namespace {

// Progress that cannot be shown is no reason to stop a run.
void write_to_errors(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void write_to_output(std::string_view text) {
  fmt::print("{}", text);
  if (std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

// An error may repeat any argument, such as an address that was given in place of a file.
std::string without_passwords(std::string text) {
  for (std::size_t at = 0; (at = text.find("://", at)) != std::string::npos;) {
    at += 3;
    const std::string address = text.substr(at, text.find(' ', at) - at);
    const std::size_t user_end = address.rfind('@');
    const std::size_t query = address.find('?', user_end + 1);
    if (query != std::string::npos) text.replace(at + query + 1, address.size() - query - 1, "***");
    if (user_end != std::string::npos) text.replace(at, user_end, "***");
    at = text.find(' ', at);
  }
  return text;
}

}  // namespace

Console::Console(bool silent) : silent_(silent), terminal_(isatty(STDERR_FILENO) != 0) {}

void Console::result(const std::string& text) {
  if (silent_) return;
  end_status();
  write_to_output(escaped(text, "\n"));
}

void Console::data(std::string_view text) {
  if (silent_) return;
  write_to_output(isatty(STDOUT_FILENO) != 0 ? escaped(text, "\n") : text);
}

void Console::note(const std::string& line) { notes(escaped(line, "") + '\n'); }

void Console::notes(const std::string& lines) {
  if (silent_) return;
  end_status();
  write_to_errors(without_passwords(escaped(lines, "\n")));
}

void Console::event(const nlohmann::ordered_json& json) {
  if (!silent_) write_to_errors("halognn: event: " + json.dump() + '\n');
}

void Console::status(const std::string& line) {
  if (silent_) return;
  if (gives_events_) return event({{"status", line}});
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
