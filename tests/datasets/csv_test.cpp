#include "base/csv.h"

#include "datasets/input/csv_reader.h"
#include "tests/support/expect.h"

namespace halognn {
namespace {

using NumberedRow = std::pair<Count, std::vector<std::string>>;

TEST(CsvParser, ReadsWhatWeWriteWhereverItsInputIsCut) {
  const std::array pieces{"a", "7", " ", "\"", ",", "\r\n", "x\ny", "\t"};
  for (Count seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const std::string line_end = std::array{"\n", "\r\n", "\r"}[seed % 3];
    std::string text;
    std::vector<NumberedRow> written;
    for (Count line = 1; written.size() < 8; text += line_end, ++line) {
      std::vector<std::string>& cells = written.emplace_back(line, 2 + random.below(3)).second;
      for (std::string& cell : cells) {
        for (Count left = random.below(4); left > 0; --left)
          cell += pieces[random.below(pieces.size())];
        line += std::ranges::count(cell, '\n');
        text += (&cell == cells.data() ? "" : ",") + raw_csv_cell(cell);
      }
    }

    CsvParser parser(',', 1, "table.csv");
    std::vector<NumberedRow> read;
    Rows rows;
    for (std::string_view rest = text, piece = text; !piece.empty();
         rest.remove_prefix(piece.size())) {
      piece = rest.substr(0, 1 + random.below(30));
      parser.parse(piece, rows);
      for (Count row = 0; row < rows.size(); ++row) {
        std::vector<std::string>& cells = read.emplace_back(rows.line(row), 0).second;
        for (Count column = 0; column < rows.width(row); ++column)
          cells.emplace_back(rows.cell(row, column));
      }
    }
    EXPECT_EQ(read, written) << text;
  }
}

}  // namespace

}  // namespace halognn
