#include "datasets/formats/format.h"

#include "base/error.h"
#include "datasets/input/byte_stream.h"
#include "datasets/input/foreign_formats.h"
#include "datasets/input/not_data.h"

namespace halognn {
namespace {

const Format* known_format(const Source& source) {
  for (const Format* format :
       {&ogb_format, &reddit_format, &graphsaint_format, &arrays_format, &linqs_format,
        &pubmed_format, &matrix_market_format, &metis_format, &n_triples_format}) {
    if (format->recognises(source)) return format;
  }
  return nullptr;
}

// Refuses a source that no format reads, and says what to do with it.
const Format& format_of(Source& source) {
  if (const Format* format = known_format(source)) return *format;
  constexpr std::size_t most_opened = 16;
  const std::span members = source.members();
  for (const std::string& member : members.first(std::min(members.size(), most_opened))) {
    const InputFile file = source.file(member);
    // A pipe cannot be read twice.
    if (std::filesystem::is_regular_file(file.path)) {
      std::vector<char> head(1 << 16);
      refuse_foreign_signature(file.name, {head.data(), head.data() + ByteStream(file).read(head)});
    }
    refuse_foreign_ending(file.name,
                          std::filesystem::path(plain_name(member)).extension().native());
  }
  if (edge_list_format.recognises(source)) return edge_list_format;
  throw InputError(
      "{} holds no graph in a known format; give tables with --nodes and --edges, or arrays as "
      "edge_index.npy, x.npy and y.npy",
      source.name());
}

void account_for_other_files(Source& source, const Format& format, const Notify& notify) {
  const std::vector<std::string> others = source.unopened();
  if (others.empty()) return;
  for (const std::string& member : others) {
    if (format.is_published || holds_no_data(source.file(member))) continue;
    throw InputError(
        "{} would not be used, since {} is read as {}; move it out, or pass --ignore-files {}",
        source.name_of(member), source.name(), format.name, quote(member));
  }
  notify(fmt::format("passed over {} file(s) that {} does not need, such as {}", others.size(),
                     format.name, quote(others[0])));
}

}  // namespace

RawDataset read_source(const ImportOptions& options, const Notify& notify) {
  Source source(options.file(options.source), options.scratch_parent);
  for (const std::string& pattern : options.ignored_files) {
    if (!source.leave_out(pattern) && !options.repeats_earlier)
      throw InputError("{} holds no {}; correct it in --ignore-files", source.name(),
                       quote(pattern));
  }
  const Format& format = format_of(source);
  if (options.split_index > 0 && &format != &arrays_format) {
    throw InputError("{} is {}, which has one split at most; leave out --split-index",
                     source.name(), format.name);
  }
  RawDataset raw = format.read(source, options, notify);
  account_for_other_files(source, format, notify);
  return raw;
}

}  // namespace halognn
