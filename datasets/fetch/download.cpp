#include "datasets/fetch/download.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <system_error>

#include "base/byte_size.h"
#include "base/error.h"
#include "base/files/pending_output.h"
#include "base/numbers.h"

namespace halognn {
namespace fs = std::filesystem;
namespace {

constexpr long connect_seconds = 30;
constexpr long stall_seconds = 60;
constexpr long http_range_refused = 416;

class Address {
 public:
  explicit Address(const std::string& text) {
    const CURLUcode status =
        curl_url_set(url_.get(), CURLUPART_URL, text.c_str(), CURLU_GUESS_SCHEME);
    if (status != CURLUE_OK)
      throw InputError("--mirror is not an address such as https://host/folder ({})",
                       curl_url_strerror(status));
  }

  [[nodiscard]] std::string get(CURLUPart part) const {
    char* text = nullptr;
    curl_url_get(url_.get(), part, &text, 0);
    const std::unique_ptr<char, void (*)(void*)> owned(text, curl_free);
    return text != nullptr ? text : "";
  }
  // Null removes the part.
  void set(CURLUPart part, const char* text) { curl_url_set(url_.get(), part, text, 0); }

 private:
  std::unique_ptr<CURLU, void (*)(CURLU*)> url_{curl_url(), curl_url_cleanup};
};

// One request for the rest of a file.
class Attempt {
 public:
  Attempt(const fs::path& partial, const DownloadProgress& progress)
      : partial_(partial),
        version_file_(partial.string() + ".version"),
        progress_(progress),
        file_(partial, std::ios::binary | std::ios::app),
        start_(file_ ? narrow<Count>(fs::file_size(partial)) : 0) {}

  // False if it is worth asking again.
  bool run(const std::string& address) {
    std::string version;
    std::getline(std::ifstream(version_file_), version);
    // If the file has changed, the server sends it whole, and libcurl reports a range error.
    const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
        start_ > 0 && !version.empty()
            ? curl_slist_append(nullptr, ("If-Range: " + version).c_str())
            : nullptr,
        curl_slist_free_all);
    std::array<char, CURL_ERROR_SIZE> cause{};
    configure(address);
    curl_easy_setopt(curl_.get(), CURLOPT_HTTPHEADER, headers.get());
    curl_easy_setopt(curl_.get(), CURLOPT_ERRORBUFFER, cause.data());
    const CURLcode result = curl_easy_perform(curl_.get());
    if (failure_) std::rethrow_exception(failure_);
    require_written(file_.flush());
    long status = 0;
    curl_easy_getinfo(curl_.get(), CURLINFO_RESPONSE_CODE, &status);
    // An earlier run may have ended between its last byte and the renaming.
    const bool was_whole = status == http_range_refused &&
                           header("Content-Range") == fmt::format("bytes */{}", start_);
    if (start_ > 0 && !was_whole && (result == CURLE_RANGE_ERROR || status == http_range_refused)) {
      fs::resize_file(partial_, 0);
      restarted_ = true;
      return false;
    }
    if (result != CURLE_OK && !was_whole) {
      problem_ = cause[0] != 0 ? cause.data() : curl_easy_strerror(result);
      if (result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE)
        remedy_ = "name the certificates that you trust in SSL_CERT_FILE";
      return false;
    }
    // A server may send less than the rest.
    if (!was_whole && reached() < whole_size()) {
      problem_ = "the server sends no more of it";
      return false;
    }
    fs::remove(version_file_);
    return true;
  }

  [[nodiscard]] Count start() const { return start_; }
  [[nodiscard]] Count reached() const { return start_ + received_; }
  [[nodiscard]] bool restarted() const { return restarted_; }
  [[nodiscard]] const std::string& problem() const { return problem_; }
  [[nodiscard]] const char* remedy() const { return remedy_; }

 private:
  // 0 if the server does not say.
  [[nodiscard]] Count whole_size() const {
    const std::string range = header("Content-Range");
    if (const auto size = parse_count(std::string_view(range).substr(range.rfind('/') + 1)))
      return *size;
    curl_off_t length = -1;
    curl_easy_getinfo(curl_.get(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    return length < 0 ? 0 : start_ + std::min<Count>(length, Count{1} << 62);
  }

  // The curl program reads these, but its library leaves that to the caller.
  void trust_site_certificates() {
    for (const auto& [name, option] : {std::pair("SSL_CERT_DIR", CURLOPT_CAPATH),
                                       {"SSL_CERT_FILE", CURLOPT_CAINFO},
                                       {"CURL_CA_BUNDLE", CURLOPT_CAINFO}}) {
      if (const char* path = std::getenv(name); path != nullptr && *path != 0)
        curl_easy_setopt(curl_.get(), option, path);
    }
  }

  void configure(const std::string& address) {
    trust_site_certificates();
    CURL* curl = curl_.get();
    curl_easy_setopt(curl, CURLOPT_URL, address.c_str());
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 10L);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "halognn");
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, connect_seconds);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, stall_seconds);
    curl_easy_setopt(curl, CURLOPT_RESUME_FROM_LARGE, curl_off_t{start_});
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, this);
  }

  void require_written(const std::ostream& stream) const {
    if (!stream)
      throw std::system_error(errno, std::generic_category(), "cannot write " + partial_.string());
  }

  [[nodiscard]] std::string header(const char* name) const {
    curl_header* found = nullptr;
    return curl_easy_header(curl_.get(), name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK
               ? found->value
               : "";
  }

  void remember_version() const {
    const std::string tag = header("ETag");
    PendingOutput version(version_file_, PendingOutput::Kind::file, true, {});
    OutputFile(version.path())
        .write(tag.empty() || tag.starts_with("W/") ? header("Last-Modified") : tag);
    version.commit();
  }

  static std::size_t on_bytes(char* bytes, std::size_t /*one*/, std::size_t size,
                              void* self) noexcept {
    Attempt& attempt = *static_cast<Attempt*>(self);
    try {
      if (attempt.reached() == 0) attempt.remember_version();
      attempt.progress_(attempt.reached() + narrow<Count>(size), attempt.whole_size());
      attempt.require_written(attempt.file_.write(bytes, narrow<std::streamsize>(size)));
      attempt.received_ += narrow<Count>(size);
      return size;
    } catch (...) {
      attempt.failure_ = std::current_exception();
      return 0;
    }
  }

  fs::path partial_;
  fs::path version_file_;
  const DownloadProgress& progress_;
  std::ofstream file_;
  Count start_;
  Count received_ = 0;
  bool restarted_ = false;
  std::string problem_;
  const char* remedy_ = "run the command again to resume";
  std::exception_ptr failure_;
  std::unique_ptr<CURL, void (*)(CURL*)> curl_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace

std::string address_under(const std::string& mirror, std::string_view file_name) {
  Address address(mirror);
  address.set(CURLUPART_PATH, (fs::path(address.get(CURLUPART_PATH)) / file_name).c_str());
  return address.get(CURLUPART_URL);
}

std::string without_secrets(const std::string& address) {
  Address shown(address);
  for (const CURLUPart part : {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY})
    shown.set(part, nullptr);
  return shown.get(CURLUPART_URL);
}

void download(const std::string& address, const fs::path& target, std::optional<Count> most_bytes,
              const DownloadProgress& progress, const Notify& notify) {
  const fs::path partial = target.string() + ".part";
  const auto room = static_cast<Count>(fs::space(target.parent_path()).available +
                                       (fs::exists(partial) ? fs::file_size(partial) : 0));
  const DownloadProgress checked_progress = [&](Count done, Count total) {
    const Count size = std::max(done, total);
    if (most_bytes && size > *most_bytes) {
      fs::remove(partial);
      throw InputError(
          "{} has at least {}, and this dataset's file has under {}; check --mirror, or pass "
          "--any-size",
          without_secrets(address), format_bytes(size), format_bytes(*most_bytes));
    }
    if (size > room) {
      throw InputError("{} has at least {}, and {} has room for {}; choose another --cache",
                       without_secrets(address), format_bytes(size), target.parent_path().string(),
                       format_bytes(room));
    }
    progress(done, total);
  };
  // It asks again for as long as each attempt gets further than any before.
  for (Count furthest = 0;;) {
    Attempt attempt(partial, checked_progress);
    if (attempt.start() > 0)
      notify(fmt::format("resuming after {}", format_bytes(attempt.start())));
    if (attempt.run(address)) break;
    if (attempt.restarted()) {
      notify("the server cannot resume, or its file has changed; starting again");
    } else if (attempt.reached() <= std::max(furthest, attempt.start())) {
      throw std::runtime_error(fmt::format(
          "cannot download {}: {}; {}, use --mirror, or save the file as {}",
          without_secrets(address), attempt.problem(), attempt.remedy(), target.string()));
    }
    if (!attempt.restarted()) furthest = attempt.reached();
  }
  fs::rename(partial, target);
}

}  // namespace halognn
