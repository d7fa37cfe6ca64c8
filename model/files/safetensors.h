// The safetensors format, for floats, which become float32, and for counters.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/ids.h"

namespace halognn {

struct Tensor {
  std::vector<Count> shape;
  std::vector<float> values;
  bool whole = false;  // Stored as int64.
};

struct TensorFile {
  std::map<std::string, Tensor> tensors;
  std::map<std::string, std::string> metadata;
};

TensorFile read_safetensors(const std::filesystem::path& path);
std::string encode_safetensors(const TensorFile& file);

}  // namespace halognn
