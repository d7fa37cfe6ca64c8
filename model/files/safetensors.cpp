#include "model/files/safetensors.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/float16.h"
#include "base/memory/mapping.h"
#include "base/shallow_json.h"

namespace halognn {
namespace {

constexpr std::size_t length_bytes = sizeof(std::uint64_t);
constexpr const char* metadata_key = "__metadata__";

// The value is a bfloat16.
struct UpperHalf {
  std::uint16_t bits;

  explicit operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }
};

template <class Stored>
std::vector<float> floats_from(std::span<const char> bytes) {
  std::vector<float> values(bytes.size() / sizeof(Stored));
  for (std::size_t at = 0; at < values.size(); ++at) {
    Stored value{};
    std::memcpy(&value, &bytes[at * sizeof(Stored)], sizeof(Stored));
    values[at] = static_cast<float>(value);
  }
  return values;
}

template <class Stored>
void append_bytes(std::string& data, const std::vector<Stored>& values) {
  data.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Stored));
}

// Tensors that overlapped could take far more memory than the file.
Tensor read_tensor(const std::filesystem::path& path, const std::string& name,
                   const nlohmann::json& entry, std::span<const char> data,
                   std::size_t& unclaimed) {
  const std::string type = entry.at("dtype");
  using Reader = std::pair<std::size_t, std::vector<float> (*)(std::span<const char>)>;
  static const std::map<std::string, Reader> readers{{"F16", {2, floats_from<Float16>}},
                                                     {"BF16", {2, floats_from<UpperHalf>}},
                                                     {"F32", {4, floats_from<float>}},
                                                     {"F64", {8, floats_from<double>}},
                                                     {"I64", {8, floats_from<std::int64_t>}}};
  if (!readers.contains(type))
    throw InputError("{}: tensor {:?} is {}; save it as float32", path.string(), name, quote(type));
  auto [bytes, read_values] = readers.at(type);
  Tensor tensor{.shape = entry.at("shape"), .whole = type == "I64"};
  const auto [begin, end] = entry.at("data_offsets").get<std::pair<std::size_t, std::size_t>>();
  bool overflow = false;
  for (const Count extent : tensor.shape) overflow |= __builtin_mul_overflow(bytes, extent, &bytes);
  if (overflow || begin > end || end > data.size() || end - begin != bytes || bytes > unclaimed) {
    throw InputError("{} is cut short or damaged at tensor {:?}; copy it again", path.string(),
                     name);
  }
  unclaimed -= bytes;
  tensor.values = read_values(data.subspan(begin, bytes));
  return tensor;
}

}  // namespace

TensorFile read_safetensors(const std::filesystem::path& path) {
  const Mapping mapping = Mapping::of_file(path);
  const auto bytes = mapping.as<const char>();
  const auto not_safetensors = [&] {
    return InputError(
        "{} is not a whole safetensors file; copy it again, or save it with "
        "safetensors.torch.save_file",
        path.string());
  };
  std::uint64_t length = 0;
  if (bytes.size() < length_bytes) throw not_safetensors();
  std::memcpy(&length, bytes.data(), length_bytes);
  if (length > bytes.size() - length_bytes) throw not_safetensors();

  TensorFile file;
  const std::span<const char> data = bytes.subspan(length_bytes + length);
  std::size_t unclaimed = data.size();
  try {
    const auto header = parse_shallow_json({bytes.data() + length_bytes, length});
    for (const auto& [name, entry] : header.get_ref<const nlohmann::json::object_t&>()) {
      if (name == metadata_key) {
        entry.get_to(file.metadata);
      } else {
        // Every number in it is a size, and a cast from a huge float would be undefined.
        for (const char* key : {"shape", "data_offsets"}) {
          for (const nlohmann::json& size : entry.at(key)) {
            if (!size.is_number_integer()) throw not_safetensors();
          }
        }
        file.tensors[name] = read_tensor(path, name, entry, data, unclaimed);
      }
    }
  } catch (const nlohmann::json::exception&) {
    throw not_safetensors();
  }
  return file;
}

std::string encode_safetensors(const TensorFile& file) {
  nlohmann::json header{{metadata_key, file.metadata}};
  std::string data;
  for (const auto& [name, tensor] : file.tensors) {
    const std::size_t begin = data.size();
    std::vector<std::int64_t> counts;
    if (tensor.whole)
      for (const float value : tensor.values) counts.push_back(std::llround(value));
    tensor.whole ? append_bytes(data, counts) : append_bytes(data, tensor.values);
    header[name] = {{"dtype", tensor.whole ? "I64" : "F32"},
                    {"shape", tensor.shape},
                    {"data_offsets", {begin, data.size()}}};
  }
  std::string text = header.dump();
  text.resize(round_up(std::ssize(text), length_bytes), ' ');  // Aligns the values.
  const std::uint64_t length = text.size();
  return std::string(reinterpret_cast<const char*>(&length), length_bytes) + text + data;
}

}  // namespace halognn
