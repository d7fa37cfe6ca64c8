#include "datasets/columns/shown_date.h"

#include <fmt/chrono.h>

#include <chrono>
#include <cmath>
#include <cstring>
#include <ctime>
#include <string>

#include "base/numbers.h"
#include "base/text.h"

namespace halognn {
namespace {

constexpr double day_seconds = 24 * 60 * 60;

using DateFormats = std::initializer_list<const char*>;

// The share of a day that a text such as "T13:30:00.5+01:00" gives.
std::optional<double> time_of_day(const char* text) {
  if (*text == '\0') return 0;
  if (*text == ',') ++text;
  if (*text != 'T' && *text != ' ') return std::nullopt;
  for (const char* format : {"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M"}) {
    std::tm time{};
    const char* rest = strptime(text + 1, format, &time);
    if (rest == nullptr) continue;
    if (*rest == '.') rest += 1 + std::strspn(rest + 1, "0123456789");
    if (!is_one_of(rest, {"", " utc", " gmt"})) {
      rest = strptime(rest, " %z", &time);
      if (rest == nullptr || *rest != '\0') continue;
    }
    return static_cast<double>(time.tm_hour * 3600 + time.tm_min * 60 + time.tm_sec -
                               time.tm_gmtoff) /
           day_seconds;
  }
  return std::nullopt;
}

std::optional<double> days_by(const std::string& text, DateFormats formats) {
  using namespace std::chrono;
  for (const char* format : formats) {
    std::tm parts{.tm_mday = 1};
    const char* rest = strptime(text.c_str(), format, &parts);
    if (rest == nullptr) continue;
    const year_month_day date(year(parts.tm_year + 1900), month(parts.tm_mon + 1),
                              day(parts.tm_mday));
    // %Y takes short numbers too. 0001-01-01 is the first date of many programs.
    const bool has_year = date.year() >= year(1000) || text.starts_with("0001-");
    if (const auto time = date.ok() && has_year ? time_of_day(rest) : std::nullopt)
      return static_cast<double>((sys_days(date) - sys_days(1899y / 12 / 30)).count()) + *time;
  }
  return std::nullopt;
}

}  // namespace

std::string shown_date(double days) {
  const std::time_t seconds = std::llround((days - days_to_1970) * day_seconds);
  return fmt::format(
      fmt::runtime(days == std::floor(days) ? "{:%Y-%m-%d}" : "{:%Y-%m-%d %H:%M:%S}"),
      fmt::gmtime(seconds));
}

std::optional<ShownDate> parse_shown_date(std::string_view cell, bool surely_a_date) {
  constexpr std::size_t longest_date = 48;
  if (cell.size() < 4 || cell.size() > longest_date || !contains_any(cell, "0123456789"))
    return std::nullopt;
  // strptime is slow to find that other text is no month.
  if (std::isdigit(static_cast<unsigned char>(cell[0])) == 0 &&
      !is_one_of(cell.substr(0, 3), {"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep",
                                     "oct", "nov", "dec"}))
    return std::nullopt;
  const std::string text(cell);
  auto days = days_by(text, {"%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y",
                             "%b %d, %Y", "%b %d %Y", "%b %Y"});
  if (!days && cell.size() == 10) days = days_by(text, {"%Y.%m.%d"});
  if (!days && surely_a_date && cell.size() != 6) days = days_by(text, {"%Y%m%d", "%Y-%m", "%Y"});
  if (const auto serial = surely_a_date ? parse_number(cell) : std::nullopt;
      serial >= 1e4 && serial < 1e5)
    days = serial;
  if (days) return ShownDate{days, days};
  ShownDate date{days_by(text, {"%d/%m/%Y", "%d-%m-%Y"}), days_by(text, {"%m/%d/%Y", "%m-%d-%Y"})};
  if (date.day_first || date.month_first) return date;
  days = days_by(text, {"%d-%b-%y"});
  if (!days && surely_a_date) days = days_by(text, {"%d.%m.%y"});
  date = days ? ShownDate{days, days, true}
              : ShownDate{days_by(text, {"%d/%m/%y"}), days_by(text, {"%m/%d/%y"}), true};
  return date.day_first || date.month_first ? std::optional(date) : std::nullopt;
}

}  // namespace halognn
