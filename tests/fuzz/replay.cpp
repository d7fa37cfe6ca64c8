// Runs the fuzzers' entry without libFuzzer: on each seed under a folder, whole and cut short.
#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>

#include "base/memory/mapping.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main(int /*count*/, char** arguments) try {
  // The size varies the flags, so these cuts try all of them.
  constexpr std::size_t most_cut = 128;
  int seeds = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(arguments[1])) {
    if (entry.is_directory()) continue;
    fmt::print(stderr, "{}\n", entry.path().string());
    setenv("HALOGNN_FUZZ_TARGET", entry.path().parent_path().filename().c_str(), 1);
    const auto file = halognn::Mapping::of_file(entry.path());
    const auto bytes = file.as<const std::uint8_t>();
    for (std::size_t cut = 0; cut < std::min(most_cut, bytes.size()); ++cut)
      LLVMFuzzerTestOneInput(bytes.data(), bytes.size() - cut);
    ++seeds;
  }
  return seeds > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return EXIT_FAILURE;
}
