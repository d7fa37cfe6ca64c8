#include "datasets/input/npy.h"

#include <fmt/ranges.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <limits>
#include <regex>

#include "base/error.h"

namespace halognn {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t longest_header = 10000;  // NumPy's own limit.

constexpr int half_digits = 11;

struct Half {
  std::uint16_t bits;
};

float widened(Half half) {
  const int exponent = (half.bits >> 10) & 31;
  const int fraction = half.bits & 1023;
  float magnitude = exponent == 0 ? std::ldexp(static_cast<float>(fraction), -24)
                                  : std::ldexp(static_cast<float>(fraction + 1024), exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? HUGE_VALF : NAN;
  return (half.bits >> 15) != 0 ? -magnitude : magnitude;
}

template <class T>
T widened(T value) {
  return value;
}

}  // namespace

NpyArray::NpyArray(std::string origin, Mapping bytes)
    : origin_(std::move(origin)), bytes_(std::move(bytes)) {
  const std::string_view file(bytes_.as<const char>().data(), bytes_.as<const char>().size());
  if (file.size() < 12 || !file.starts_with(magic)) {
    throw InputError("{} is not a NumPy array; save it with numpy.save", origin_);
  }
  const std::size_t length_bytes = file[6] == 1 ? 2 : 4;
  std::size_t length = 0;
  std::memcpy(&length, &file[8], length_bytes);
  const std::size_t data_start = 8 + length_bytes + length;
  if (length > longest_header || data_start > file.size()) {
    throw InputError("{} has a damaged header; copy or save it again", origin_);
  }
  parse_header(std::string(file.substr(8 + length_bytes, length)));
  data_ = file.data() + data_start;

  Count expected = kind_ == 'U' ? 4 * item_size_ : item_size_;
  bool overflow = false;
  for (const Count extent : shape_) {
    overflow |= __builtin_mul_overflow(size_, extent, &size_);
    overflow |= __builtin_mul_overflow(expected, extent, &expected);
  }
  const auto held = narrow<Count>(file.size() - data_start);
  if (overflow || held != expected) {
    throw InputError(
        "{} holds {} bytes of values, but its shape {} needs {}; copy or save it again", origin_,
        held, shape_text(), expected);
  }
}

void NpyArray::parse_header(const std::string& header) {
  static const std::regex type(R"(['"]descr['"]: *['"]([<>|=])([a-zA-Z])(\d{0,6})['"])");
  static const std::regex order(R"(['"]fortran_order['"]: *True)");
  static const std::regex shape(R"(['"]shape['"]: *\(((\d{1,18}L?(, *|(?=\)))){0,8})\))");
  static const std::regex number(R"(\d+)");
  std::smatch type_match;
  std::smatch shape_match;
  const bool plain =
      std::regex_search(header, type_match, type) && std::regex_search(header, shape_match, shape);
  if (plain && type_match.length(3) > 0) item_size_ = std::stoll(type_match[3]);
  if (plain && type_match[2] == "O")
    throw PickledArrayError(
        "{} holds pickled objects; convert it with astype(float) or astype(str), and save it again",
        origin_);
  if (!plain || item_size_ == 0) {
    throw InputError(
        "{} is not a plain array of numbers or text; save it with a dtype like float32", origin_);
  }
  big_endian_ = type_match[1] == ">";
  kind_ = type_match.str(2).front();
  for (std::sregex_iterator extent(shape_match[1].first, shape_match[1].second, number), end;
       extent != end; ++extent) {
    shape_.push_back(std::stoll(extent->str()));
  }
  column_major_ = shape_.size() > 1 && std::regex_search(header, order);
}

std::string NpyArray::shape_text() const { return fmt::format("({})", fmt::join(shape_, ", ")); }

void NpyArray::require_one_each(Count count, const char* what, const char* items) const {
  if (is_column() && size_ == count) return;
  throw InputError("{} has shape {}; give one {} for each of the {} {}", origin_, shape_text(),
                   what, count, items);
}

Count NpyArray::stored_index(Count index) const {
  if (!column_major_) return index;
  Count stored = 0;
  for (auto extent = shape_.rbegin(); extent != shape_.rend(); ++extent) {
    stored = stored * *extent + index % *extent;
    index /= *extent;
  }
  return stored;
}

template <class Stored>
Stored NpyArray::load(Count stored_at) const {
  std::array<char, sizeof(Stored)> raw{};
  std::memcpy(raw.data(), data_ + stored_at * sizeof(Stored), sizeof(Stored));
  if (big_endian_) std::reverse(raw.begin(), raw.end());
  return std::bit_cast<Stored>(raw);
}

template <class To, class Convert>
std::vector<To> NpyArray::converted(Convert convert) const {
  const auto all = [&]<class Stored>(Stored /*type*/) {
    std::vector<To> values(size_);
    for (Count index = 0; index < size_; ++index) {
      values[index] = convert(widened(load<Stored>(stored_index(index))), index);
    }
    return values;
  };
  const std::string type = kind_ + std::to_string(item_size_);
  if (type == "b1" || type == "u1") return all(std::uint8_t{});
  if (type == "u2") return all(std::uint16_t{});
  if (type == "u4") return all(std::uint32_t{});
  if (type == "u8") return all(std::uint64_t{});
  if (type == "i1") return all(std::int8_t{});
  if (type == "i2") return all(std::int16_t{});
  if (type == "i4") return all(std::int32_t{});
  if (type == "i8") return all(std::int64_t{});
  if (type == "f2") return all(Half{});
  if (type == "f4") return all(float{});
  if (type == "f8") return all(double{});
  throw InputError(
      "{} holds values of type {}, not numbers; convert it with astype and save it again", origin_,
      type);
}

std::vector<float> NpyArray::floats() const {
  return converted<float>([](auto value, Count /*index*/) { return static_cast<float>(value); });
}

std::vector<double> NpyArray::doubles() const {
  return converted<double>([](auto value, Count /*index*/) { return static_cast<double>(value); });
}

std::vector<std::int64_t> NpyArray::integers() const {
  return converted<std::int64_t>([&]<class T>(T value, Count index) -> std::int64_t {
    if constexpr (std::is_integral_v<T>) {
      if (std::in_range<std::int64_t>(value)) return static_cast<std::int64_t>(value);
    } else {
      // Past this bound the type has gaps, and neighbouring ids may already have merged.
      const auto exact_limit =
          static_cast<T>(1ULL << (item_size_ == 2 ? half_digits : std::numeric_limits<T>::digits));
      if (std::abs(value) < exact_limit && value == std::trunc(value)) {
        return static_cast<std::int64_t>(value);
      }
    }
    throw InputError("{}, entry {}: {} is not an exact whole number; save the array as int64",
                     origin_, index, value);
  });
}

std::vector<std::string> NpyArray::texts() const {
  std::vector<std::string> texts;
  if (kind_ == 'S') {
    throw InputError("{} holds bytes of no known encoding; save it with astype(str)", origin_);
  }
  if (kind_ != 'U') {
    for (const std::int64_t number : integers()) texts.push_back(std::to_string(number));
    return texts;
  }
  for (Count index = 0; index < size_; ++index) {
    std::u32string text(item_size_, 0);
    for (Count at = 0; at < item_size_; ++at) {
      text[at] = load<char32_t>(stored_index(index) * item_size_ + at);
    }
    text.erase(text.find_last_not_of(U'\0') + 1);
    try {
      texts.push_back(std::filesystem::path(text).string());  // UTF-32 to UTF-8.
    } catch (const std::filesystem::filesystem_error&) {
      throw InputError("{}, entry {}: the text is not valid Unicode; correct it", origin_, index);
    }
  }
  return texts;
}

std::string NpyArray::word() const {
  if (size_ != 1) return {};
  return kind_ == 'S' ? std::string(data_, strnlen(data_, item_size_)) : texts()[0];
}

std::string npy_float_header(Count rows, Count columns) {
  constexpr char length = 118;  // Puts the values at byte 128.
  const std::string fields =
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", rows, columns);
  return std::string(magic) + std::string{1, 0, length, 0} +
         fmt::format("{:{}}\n", fields, length - 1);
}

}  // namespace halognn
