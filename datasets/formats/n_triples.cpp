// RDF in N-Triples, with labels in the tables of Ristoski et al.'s benchmarks (2016), such as AIFB.
// Subjects and objects, literals too, are nodes, and each predicate is a type of edge.
// An id is the term as written, less an IRI's brackets, so two spellings of a literal are two
// nodes. Every triple is kept, even one that gives a label away.
#include "base/error.h"
#include "base/text.h"
#include "datasets/formats/format.h"
#include "datasets/ids/id_index.h"
#include "datasets/input/line_reader.h"
#include "datasets/labels/classes.h"
#include "datasets/tables/table.h"

namespace halognn {
namespace {

constexpr const char* triples_name = "N-Triples";
constexpr const char* triple_spaces = " \t";

// The length of the term that starts the text, or 0 if none does.
std::size_t term_length(std::string_view text) {
  if (text.starts_with('<')) {
    const std::size_t end = text.find_first_of("<>", 1);
    return end != std::string_view::npos && text[end] == '>' ? end + 1 : 0;
  }
  std::size_t at = 0;
  if (text.starts_with('"')) {
    for (at = 1; at < text.size() && text[at] != '"';) at += text[at] == '\\' ? 2 : 1;
    if (at++ >= text.size()) return 0;
    if (text.substr(at).starts_with("^^<")) return at + 2 + term_length(text.substr(at + 2));
    if (!text.substr(at).starts_with('@')) return at;
  } else if (!text.starts_with("_:")) {
    return 0;
  }
  // A blank node's label, or a language. The triple's full stop may touch it.
  const std::size_t end = std::min(text.find_first_of(" \t<#", at), text.size());
  return text[end - 1] == '.' ? end - 1 : end;
}

std::string_view without_brackets(std::string_view term) {
  return term.starts_with('<') && term.ends_with('>') ? term.substr(1, term.size() - 2) : term;
}

std::array<std::string_view, 3> parse_triple(std::string_view line, const LineReader& lines) {
  std::array<std::string_view, 3> terms;
  std::string_view rest = line;
  for (std::string_view& term : terms) {
    term = rest.substr(0, term_length(rest));
    rest = trimmed(rest.substr(term.size()), triple_spaces);
  }
  const auto [subject, predicate, object] = terms;
  if (subject.starts_with('"') || !predicate.starts_with('<') || object.empty() ||
      trimmed(rest.substr(0, rest.find('#')), triple_spaces) != ".") {
    throw InputError(
        "{}: {} is not a triple; write <subject> <predicate> object and a full stop on each line, "
        "or convert Turtle and N-Quads to N-Triples",
        lines.place(), quote(line));
  }
  return {without_brackets(subject), without_brackets(predicate), without_brackets(object)};
}

IdIndex read_triples(const InputFile& file, RawDataset& raw) {
  LineReader lines(file);
  IdIndex ids;
  IdIndex predicates;
  Spool<std::int32_t>& types = raw.edges.data.types;
  while (const auto whole = lines.next()) {
    const std::string_view line = trimmed(*whole, triple_spaces);
    if (line.empty() || line.starts_with('#')) continue;
    const auto [subject, predicate, object] = parse_triple(line, lines);
    const GlobalId source = ids.insert(subject);
    raw.edges.add(source, ids.insert(object));
    types.push_back(narrow<std::int32_t>(predicates.insert(predicate)));
    if (predicates.size() > max_edge_types)
      throw InputError("{}: the predicates pass the limit of {}; leave out the rare ones",
                       lines.place(), max_edge_types);
  }
  raw.dataset.edge_type_names = renumber_in_order(predicates, types);
  return ids;
}

bool names_a_label(const std::string& column) {
  return plain_column_name(column).starts_with("label") || plain_column_name(column) == "class";
}

// The nodes are in the first column that names any.
Count node_column(const Batch& batch, Count columns, Count label, const IdIndex& ids) {
  for (Count column = 0; column < columns; ++column) {
    for (Count row = 0; column != label && row < batch.size(); ++row) {
      if (ids.find(without_brackets(batch.cell(row, column))) != IdIndex::absent) return column;
    }
  }
  return label == 0 ? 1 : 0;
}

void read_labelled(Table& table, Split split, const IdIndex& ids, ClassReader& classes,
                   NodeData& nodes) {
  const ColumnNames& columns = table.columns();
  const Count label = std::ranges::find_if(columns, names_a_label) - columns.begin();
  if (columns.size() < 2 || std::ranges::count_if(columns, names_a_label) != 1) {
    throw InputError("{} needs a header, a column of nodes, and one column named label",
                     table.name());
  }
  std::optional<Count> column;
  table.read([&](const Batch& batch) {
    if (!column) column = node_column(batch, std::ssize(columns), label, ids);
    for (Count row = 0; row < batch.size(); ++row) {
      const std::string_view id = without_brackets(batch.cell(row, *column));
      const GlobalId node = ids.find(id);
      const auto refuse = [&](const char* why) {
        throw InputError("{}: {} {}", batch.place(row), quote(id), why);
      };
      if (node == IdIndex::absent) refuse("is in no triple; correct it, or remove the row");
      if (nodes.splits[node] != 0) refuse("is listed twice; keep it in one split, with one label");
      if (classes.is_none(batch.cell(row, label)))
        refuse("has no label; give one, or remove the row");
      nodes.labels[node] =
          classes.number_of(batch.cell(row, label), [&] { return batch.place(row); });
      nodes.add_to(split, node);
    }
  });
}

RawDataset read_n_triples(Source& source, const ImportOptions& options, const Notify& notify) {
  RawDataset raw;
  const IdIndex ids =
      read_triples(source.file(source.require({".nt", ".ntriples"}, triples_name)), raw);
  NodeData& nodes = raw.dataset.nodes;
  nodes = NodeData::blank(ids.size());
  nodes.names = ids.texts();
  ClassReader classes("the label column", LabelSource::text, options.labels);
  const HeaderTest is_header = [](const ColumnNames& cells) {
    return cells.size() > 1 && std::ranges::any_of(cells, names_a_label);
  };
  for (const auto& [split, member] :
       {std::pair(Split::train, source.find({"trainingset.tsv", "trainingset.csv"})),
        {Split::valid,
         source.find({"validset.tsv", "validset.csv", "validationset.tsv", "validationset.csv"})},
        {Split::test, source.find({"testset.tsv", "testset.csv"})}}) {
    if (!member) continue;
    Table table({{source.file(*member)}, options.scratch_parent, is_header}, notify);
    read_labelled(table, split, ids, classes, nodes);
  }
  // The benchmarks list the two sets once more in this file.
  if (classes.labels().size() > 0 && source.has({"completedataset.tsv"}))
    source.leave_out("completedataset.tsv*");
  raw.dataset.class_names = classes.set_classes(nodes.labels, notify);
  return raw;
}

}  // namespace

const Format n_triples_format{triples_name,
                              [](const Source& source) {
                                return source.has({".nt", ".ntriples"});
                              },
                              read_n_triples};

}  // namespace halognn
