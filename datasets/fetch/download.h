// Downloads one file, going on from where an earlier attempt stopped.
#pragma once

#include <filesystem>
#include <functional>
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
void download(const std::string& address, const std::filesystem::path& target,
              const DownloadProgress& progress, const Notify& notify);

}  // namespace halognn
