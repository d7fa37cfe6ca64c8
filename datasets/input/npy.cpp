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
#include "base/float16.h"
#include "base/numbers.h"
#include "datasets/input/foreign_formats.h"

namespace halognn {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t longest_header = 10000;  // NumPy's own limit.

constexpr int half_digits = 11;

// Arithmetic and messages take half precision as a float.
template <class T>
auto widened(T value) {
  return std::conditional_t<std::is_same_v<T, Float16>, float, T>(value);
}

}  // namespace

NpyArray::NpyArray(std::string origin, FileBytes bytes)
    : origin_(std::move(origin)), bytes_(std::move(bytes)) {
  const Count expected =
      read_header(bytes_.read(0, std::min<Count>(bytes_.size(), 12 + longest_header)));
  if (const Count held = bytes_.size() - data_start_; held != expected) {
    throw InputError(
        "{} holds {} bytes of values, but its shape {} needs {}; copy or save it again", origin_,
        held, shape_text(), expected);
  }
}

Count NpyArray::file_size(std::string origin, const std::vector<char>& start) {
  NpyArray array(std::move(origin));
  const Count values = array.read_header(start);
  return array.data_start_ + values;
}

Count NpyArray::read_header(const std::vector<char>& start) {
  const std::string_view file(start.data(), start.size());
  if (file.size() < 12 || !file.starts_with(magic)) {
    refuse_foreign_signature(origin_, file);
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
  data_start_ = narrow<Count>(data_start);

  Count expected = entry_bytes();
  bool overflow = false;
  for (const Count extent : shape_) {
    overflow |= __builtin_mul_overflow(size_, extent, &size_);
    overflow |= __builtin_mul_overflow(expected, extent, &expected);
  }
  if (overflow || expected > Count{1} << 62)
    throw InputError("{} has the impossible shape {}; copy or save it again", origin_,
                     shape_text());
  return expected;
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

NpyArray NpyArray::transposed() const {
  NpyArray flipped = *this;
  std::ranges::reverse(flipped.shape_);
  flipped.column_major_ = !column_major_;
  flipped.transposed_ = !transposed_;
  return flipped;
}

void NpyArray::for_each_run(
    const std::function<void(Count, const std::vector<char>&)>& visit) const {
  if (size_ == 0) return;
  const Count rows = shape_.empty() ? 1 : shape_[0];
  const Count width = size_ / rows;
  const Count bytes = entry_bytes();
  // A column takes a read of its own, which should not be too short.
  const Count step =
      std::max<Count>(rows_per_block(divide_up(width * bytes, 8)), column_major_ ? 64 : 1);
  for (Count first = 0; first < rows; first += step) {
    const Count count = std::min(step, rows - first);
    if (!column_major_) {
      visit(first * width, bytes_.read(data_start_ + first * width * bytes, count * width * bytes));
      continue;
    }
    std::vector<char> run(count * width * bytes);
    for (Count column = 0; column < width; ++column) {
      const std::vector<char> stored =
          bytes_.read(data_start_ + (stored_index(column) + first) * bytes, count * bytes);
      for (Count row = 0; row < count; ++row)
        std::memcpy(&run[(row * width + column) * bytes], &stored[row * bytes], bytes);
    }
    visit(first * width, run);
  }
}

template <class Stored>
Stored NpyArray::load(const std::vector<char>& bytes, Count at) const {
  std::array<char, sizeof(Stored)> raw{};
  std::memcpy(raw.data(), &bytes[at * sizeof(Stored)], sizeof(Stored));
  if (big_endian_) std::reverse(raw.begin(), raw.end());
  return std::bit_cast<Stored>(raw);
}

template <class To, class Convert>
Blocks<std::vector<To>> NpyArray::converted(Convert convert) const {
  const auto all = [&]<class Stored>(Stored /*type*/) -> Blocks<std::vector<To>> {
    return [this, convert](const auto& visit) {
      for_each_run([&](Count first, const std::vector<char>& bytes) {
        std::vector<To> values(bytes.size() / sizeof(Stored));
        for (Count at = 0; at < std::ssize(values); ++at)
          values[at] = convert(widened(load<Stored>(bytes, at)), first + at);
        visit(std::move(values));
      });
    };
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
  if (type == "f2") return all(Float16{});
  if (type == "f4") return all(float{});
  if (type == "f8") return all(double{});
  throw InputError(
      "{} holds values of type {}, not numbers; convert it with astype and save it again", origin_,
      type);
}

Blocks<std::vector<float>> NpyArray::float_blocks() const {
  return converted<float>([]<class T>(T value, Count /*index*/) {
    if constexpr (std::is_same_v<T, double>) return to_float32(value);
    return static_cast<float>(value);
  });
}

Blocks<std::vector<double>> NpyArray::double_blocks() const {
  return converted<double>([](auto value, Count /*index*/) { return static_cast<double>(value); });
}

Blocks<std::vector<std::int64_t>> NpyArray::integer_blocks() const {
  return converted<std::int64_t>([this]<class T>(T value, Count index) -> std::int64_t {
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
    throw InputError(
        "{}, entry {}: {} is not an exact whole number; save the array as int64", origin_,
        transposed_ ? index % shape_[1] * shape_[0] + index / shape_[1] : index, value);
  });
}

Blocks<std::vector<std::string>> NpyArray::text_blocks() const {
  if (kind_ == 'S') {
    throw InputError("{} holds bytes of no known encoding; save it with astype(str)", origin_);
  }
  if (kind_ != 'U') {
    return [numbers = integer_blocks()](const auto& visit) {
      numbers([&](const std::vector<std::int64_t>& block) {
        std::vector<std::string> texts(block.size());
        std::ranges::transform(block, texts.begin(),
                               [](Count number) { return std::to_string(number); });
        visit(std::move(texts));
      });
    };
  }
  return [this](const auto& visit) {
    for_each_run([&](Count first, const std::vector<char>& bytes) {
      std::vector<std::string> texts(bytes.size() / entry_bytes());
      for (Count index = 0; index < std::ssize(texts); ++index) {
        std::u32string text(item_size_, 0);
        for (Count at = 0; at < item_size_; ++at)
          text[at] = load<char32_t>(bytes, index * item_size_ + at);
        text.erase(text.find_last_not_of(U'\0') + 1);
        try {
          texts[index] = std::filesystem::path(text).string();  // UTF-32 to UTF-8.
        } catch (const std::filesystem::filesystem_error&) {
          throw InputError("{}, entry {}: the text is not valid Unicode; correct it", origin_,
                           first + index);
        }
      }
      visit(std::move(texts));
    });
  };
}

std::string NpyArray::word() const {
  if (size_ != 1) return {};
  if (kind_ != 'S') return texts()[0];
  const std::vector<char> bytes = bytes_.read(data_start_, item_size_);
  return {bytes.begin(), std::ranges::find(bytes, 0)};
}

std::string npy_float_header(Count rows, Count columns) {
  constexpr char length = 118;  // Puts the values at byte 128.
  const std::string fields =
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", rows, columns);
  return std::string(magic) + std::string{1, 0, length, 0} +
         fmt::format("{:{}}\n", fields, length - 1);
}

}  // namespace halognn
