#include "datasets/import.h"

#include "tests/support/expect.h"
#include "tests/support/graphs.h"

namespace halognn {
namespace {

using testing::AllOf;
using testing::HasSubstr;

WholeDataset read_text(std::string_view text) {
  return whole(import_dataset({.source = TestFolder().write("edges.txt", text)}, ignore_note));
}

std::string refusal_of(std::string_view text) {
  return refusal([&] { read_text(text); });
}

TEST(EdgeList, ReadsTheSameHoweverItWasSaved) {
  for (const std::string_view text :
       {"0 1\n2 1\n1 0\n", "0\t1\r\n2\t1\r\n1\t0", "0,1\r2,1\r1,0\r",
        "\uFEFF0;1\n\n2;1\n;\n1;0\n\n", "# Nodes: 3\n% more\n0 1 # first\n  2   1  \n1|0\n",
        "Citations of 2024, by paper\n\nSource,Target\n\"0\",\"1\"\n2.0,1.0\n1,0,\n",
        "TARGET,SOURCE\nint,int\n1,0\n1,2\n0,1\n", "Target ID\tSource ID\n1\t0\n1\t2\n0\t1\n",
        "Tokyo subway\ntopic,user\n0, 1\n2 ,1\n1.000000000000000000e+00,0\n"}) {
    EXPECT_EQ(read_text(text).graph, graph_of(3, {{0, 1}, {2, 1}, {1, 0}})) << text;
  }
}

TEST(EdgeList, KeepsIdsWithGapsAsNames) {
  const WholeDataset dataset = read_text("9000000000000000001 7\n7 12\n");
  EXPECT_EQ(dataset.graph, graph_of(3, {{2, 0}, {0, 1}}));
  EXPECT_EQ(text_at(dataset.nodes.names, 2), "9000000000000000001");
}

TEST(EdgeList, CountsLinesAcrossReadBlocks) {
  std::string text = "#\r\n";
  for (int line = 0; line < 500'000; ++line) text += "0 1\r\n";
  EXPECT_EQ(read_text(text).graph.size(), 500'000);
  EXPECT_THAT(refusal_of(text + "x 1"), HasSubstr("line 500002"));
}

TEST(EdgeList, NamesWhatItCannotRead) {
  EXPECT_THAT(refusal_of("0 1\n1 -2\n"),
              AllOf(HasSubstr("edges.txt, line 2"), HasSubstr("\"-2\"")));
  EXPECT_THAT(refusal_of("O 1\n1 2\n"), HasSubstr("line 1"));
  EXPECT_THAT(refusal_of("0 1\n1.5 2\n"), HasSubstr("\"1.5\""));
  EXPECT_THAT(refusal_of("0 1\n1.2E+11 2\n"), HasSubstr("1.2E+11"));
  EXPECT_THAT(refusal_of("0 1\n99999999999999999999 2\n"), HasSubstr("2^63"));
  EXPECT_THAT(refusal_of("0,1\n#N/A,2\n"), HasSubstr("#N/A"));
  EXPECT_THAT(refusal_of("0,1\n#DIV/0!,2\n"), HasSubstr("#DIV/0!"));
  EXPECT_THAT(refusal_of("0,,5\n"), HasSubstr("3 columns"));
  EXPECT_THAT(refusal_of("0,1\n,1,7\n"), HasSubstr("line 2"));
  EXPECT_THAT(refusal_of("0 1 0.5\n"), HasSubstr("3 columns"));
  EXPECT_THAT(refusal_of("0 1\n2\n"), HasSubstr("line 2"));
  EXPECT_THAT(refusal_of("# nothing\n"), HasSubstr("no edges"));
  EXPECT_THAT(refusal_of(""), HasSubstr("no edges"));
  EXPECT_THAT(refusal_of(std::string("0\0 \0", 4)), HasSubstr("UTF-16"));
  EXPECT_THAT(refusal_of(std::string(3 << 20, '7')), HasSubstr("7777\"..."));
}

}  // namespace
}  // namespace halognn
