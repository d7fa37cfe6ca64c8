#include "datasets/typed/typed_files.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <system_error>

#include "base/error.h"

namespace halognn {
namespace {

using namespace std::string_view_literals;

std::shared_ptr<std::FILE> owned_stream(std::FILE* stream) {
  if (stream == nullptr) return nullptr;
  return {stream, [](std::FILE* open) { std::fclose(open); }};
}

std::string first_bytes(std::FILE* stream) {
  std::string start(typed_table_start.size(), '\0');
  start.resize(stream == nullptr ? 0 : std::fread(start.data(), 1, start.size(), stream));
  return start;
}

// Null unless pyarrow must read it.
const char* arrow_format_of(std::string_view start) {
  if (start.starts_with("PAR1\x15")) return "Parquet";
  return start.starts_with("ARROW1\0"sv) ? "Feather" : nullptr;
}

}  // namespace

bool is_typed_table(const std::filesystem::path& path) {
  // A pipe cannot be read twice.
  if (std::error_code unreachable; !std::filesystem::is_regular_file(path, unreachable))
    return false;
  const std::string start = first_bytes(owned_stream(std::fopen(path.c_str(), "rbe")).get());
  return start == typed_table_start || arrow_format_of(start) != nullptr;
}

TypedFiles::~TypedFiles() {
  if (child_ == 0) return;
  kill(child_, SIGKILL);
  waitpid(child_, nullptr, 0);
}

bool TypedFiles::start_child(std::string interpreter) {
  constexpr int child_socket = 3;
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot start Python");
  socket_ = owned_stream(fdopen(ends[0], "rb"));
  const std::shared_ptr<std::FILE> theirs = owned_stream(fdopen(ends[1], "rb"));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], child_socket);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  // -P keeps Python from importing what lies in the working folder.
  std::array<std::string, 3> words{"-P", "-m", "halognn._parquet"};
  const std::array<char*, 5> arguments{interpreter.data(), words[0].data(), words[1].data(),
                                       words[2].data(), nullptr};
  if (posix_spawnp(&child_, arguments[0], &actions, nullptr, arguments.data(), environ) != 0)
    child_ = 0;
  posix_spawn_file_actions_destroy(&actions);
  return child_ != 0;
}

TypedReader TypedFiles::open(const InputFile& file) {
  std::shared_ptr<std::FILE> stream = owned_stream(std::fopen(file.path.c_str(), "rbe"));
  const char* format = arrow_format_of(first_bytes(stream.get()));
  if (!stream) throw InputError("cannot open {}; leave it unchanged during the job", file.name);
  if (format == nullptr) return {std::move(stream), file.name};
  const char* chosen = std::getenv("HALOGNN_PYTHON");
  const std::string interpreter = chosen != nullptr ? chosen : "python3";
  const std::string request =
      fmt::format("{} {:d} {}{}", format, wants_index_, file.path.string(), '\0');
  if (child_ != 0 || start_child(interpreter)) {
    send(fileno(socket_.get()), request.data(), request.size(), MSG_NOSIGNAL);
    if (first_bytes(socket_.get()) == typed_table_start) return {socket_, file.name};
  }
  throw InputError(
      "{} is a {} file, which needs halognn's Python package and pyarrow, and {} lacks them; run "
      "'pip install .' in halognn's sources, which brings both, or set HALOGNN_PYTHON to a Python "
      "that has them",
      file.name, format, interpreter);
}

}  // namespace halognn
