#include "datasets/line_reader.h"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/error.h"

namespace halognn {
namespace {

constexpr unsigned block_bytes = 1U << 20U;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

}  // namespace

LineReader::LineReader(const std::filesystem::path& path)
    : path_(path), file_(gzopen(path.c_str(), "rb"), gzclose) {
  if (!file_) {
    throw InputError("cannot open {}: {}", path.string(), std::generic_category().message(errno));
  }
  refill();
  if (buffer_.starts_with(byte_order_mark)) start_ = byte_order_mark.size();
}

bool LineReader::refill() {
  buffer_.erase(0, std::exchange(start_, 0));
  const std::size_t kept = buffer_.size();
  if (kept > block_bytes) {
    throw InputError("{}, line {}: longer than {} bytes; put one record on each line",
                     path_.string(), line_ + 1, block_bytes);
  }
  buffer_.resize(kept + block_bytes);
  const int got = gzread(file_.get(), &buffer_[kept], block_bytes);
  int status = Z_OK;
  const char* cause = gzerror(file_.get(), &status);
  if (status != Z_OK)
    throw InputError("{}; the file is cut short or damaged, so copy it again", cause);
  buffer_.resize(kept + got);
  if (buffer_.find('\0', kept) != std::string::npos) {
    throw InputError("{} holds zero bytes, as UTF-16 and binary files do; save it as UTF-8 text",
                     path_.string());
  }
  return got > 0;
}

std::optional<std::string_view> LineReader::next() {
  const auto line_end = [&] {
    const auto found = std::find_if(buffer_.data() + start_, buffer_.data() + buffer_.size(),
                                    [](char byte) { return byte == '\n' || byte == '\r'; });
    return static_cast<std::size_t>(found - buffer_.data());
  };
  std::size_t end = line_end();
  // One byte past the end is needed too, to tell CR from CR LF.
  for (bool more = true; more && end + 1 >= buffer_.size(); end = line_end()) more = refill();
  if (start_ == buffer_.size()) return std::nullopt;

  const std::string_view rest = std::string_view(buffer_).substr(start_);
  const std::string_view line = rest.substr(0, end - start_);
  start_ = std::min(end + (rest.substr(line.size(), 2) == "\r\n" ? 2 : 1), buffer_.size());
  ++line_;
  return line;
}

std::string LineReader::place() const { return fmt::format("{}, line {}", path_.string(), line_); }

}  // namespace halognn
