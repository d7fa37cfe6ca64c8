#include "program/formula.h"

#include "tests/support/expect.h"

namespace halognn {
namespace {

// The layer has 4 inputs and 4 outputs.
Program parsed(const std::string& formula) {
  Builder builder({.features = 4});
  builder.end_layer(build_formula(builder, {formula, 0, {}}, {4, 0.5F, true}));
  return std::move(builder).finish();
}

std::string repeated(const std::string& text, Count times) {
  std::string all;
  for (; times > 0; --times) all += text;
  return all;
}

TEST(Formulas, NameThePlaceAndCauseOfEachFault) {
  const std::vector<std::array<std::string, 3>> faults{
      {"", "line 1, column 1", "empty"},
      {"x +", "line 1, column 4", "the formula ends"},
      {"x x", "line 1, column 3", "an operator"},
      {"x / 2", "line 1, column 3", "inverse"},
      {"x \u00d7 2", "line 1, column 3", "\u00d7"},
      {"2x", "line 1, column 1", "not a number"},
      {"1e30 * 1e30 * x", "line 1, column 1", "float32"},
      {"1 + 2", "line 1, column 1", "only a number"},
      {"relu(1)", "line 1, column 6", "only a number"},
      {"(x", "line 1, column 3", "closing parenthesis"},
      {"x)", "line 1, column 2", "\")\""},
      {"gate = x\n\n  gat * x", "line 3, column 3", "mean gate?"},
      {"h1", "line 1, column 1", "h0 to h0"},
      {"a = x; x", "line 1, column 1", "never used"},
      {"a = x; a = relu(x); a", "line 1, column 1", "never used"},
      {"a = x", "line 1, column 6", "its result"},
      {"relu(x)\nx", "line 1, column 1", "only the last"},
      {"x = relu(x)\n  - mean(x)", "line 2, column 3", "may not start with -"},
      {"max(x, x)", "line 1, column 8", "one value"},
      {"linear(x)", "line 1, column 1", "needs a name"},
      {"linear(x, a)", "line 1, column 11", "in quotes"},
      {"linear(x, 'a)", "line 1, column 11", "never closed"},
      {"linear(x, 'a b')", "line 1, column 11", "letters, digits"},
      {"linear(x, 'res')", "line 1, column 11", "residual"},
      {"linear(x, 'a', width=0)", "line 1, column 22", "from 1 to"},
      {"linear(x, 'a', bias=2)", "line 1, column 21", "true or false"},
      {"linear(x, 'a', width=4, width=4)", "line 1, column 25", "twice"},
      {"linear(x, 'a', width=3)", "line 1, column 1", "3 columns, and the layer has 4"},
      {"x + linear(x, 'a', width=3)", "line 1, column 3", "4 columns with 3"},
      {"linear(x, 'a') + linear(x, 'a', bias=false)", "line 1, column 28", "already names"},
      {"batch_norm(batch_norm(x, 'a'), 'a')", "line 1, column 32", "twice"},
      {repeated("(", 40) + "x" + repeated(")", 40), "line 1, column 33", "32 deep"},
      {repeated("-", 40) + "x", "line 1, column 33", "32 deep"},
      {repeated("x = concat(x, x)\n", 30) + "x", "line 23, column 5", "concat may give"},
      {repeated("x + ", 1000) + "x", "line 1, column 4001", "4000 bytes"}};
  for (const std::array<std::string, 3>& fault : faults) {
    EXPECT_THAT(refusal([&] { parsed(fault[0]); }),
                testing::AllOf(testing::HasSubstr(fault[1] + ':'), testing::HasSubstr(fault[2])))
        << fault[0];
  }
}

TEST(Formulas, MayBeLaidOutInManyWays) {
  for (const std::string formula :
       {"a=linear(x,'w');a*a",
        "\r\n a = linear(\r\n x, \"w\",\r\n bias=True,\n)\r\n\r\n a * # !\r\n a;\r\n",
        "x =\n\tlinear(h0, 'w', width = 4) ;; (x)\t*\t(x)"}) {
    const Program program = parsed(formula);
    EXPECT_EQ(program.nodes.size(), 3) << formula;
    EXPECT_EQ(program.parameters.size(), 2) << formula;
  }
}

}  // namespace
}  // namespace halognn
