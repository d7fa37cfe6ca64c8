// Downloads one file, going on from where an earlier attempt stopped.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "base/ids.h"
#include "base/notify.h"

namespace halognn {

// `total` is 0 while it is unknown.
using DownloadProgress = std::function<void(Count done, Count total)>;

// The address of a file under a mirror's, which may have a query or a password.
std::string address_under(const std::string& mirror, std::string_view file_name);
// For messages.
std::string without_secrets(const std::string& address);

// `target` appears only when whole. Until then the bytes so far lie beside it, in TARGET.part.
// A file that is over `most_bytes`, or that the disk has no room for, is refused.
void download(const std::string& address, const std::filesystem::path& target,
              std::optional<Count> most_bytes, const DownloadProgress& progress,
              const Notify& notify);

}  // namespace halognn
