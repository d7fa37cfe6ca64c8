// Files that NumPy itself writes are covered in tests/cli/test_import.py.
#include "datasets/input/npy.h"

#include "tests/support/expect.h"

namespace halognn {
namespace {

NpyArray parsed(std::string_view bytes) {
  return {"x.npy", FileBytes(TestFolder().write("x.npy", bytes))};
}

std::string small_array() { return npy_float_header(2, 3) + std::string(24, '\0'); }

TEST(Npy, ReadsItsOwnHeader) {
  const NpyArray array = parsed(small_array());
  EXPECT_THAT(array.shape(), testing::ElementsAre(2, 3));
  EXPECT_EQ(joined(array.double_blocks(), 6), std::vector<double>(6));
}

TEST(Npy, RefusesEveryTruncation) {
  const std::string bytes = small_array();
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THAT(refusal([&] { parsed(bytes.substr(0, size)); }), testing::HasSubstr("x.npy"));
  }
}

TEST(Npy, RefusesAShapeThatOverflows) {
  EXPECT_THROW(parsed(npy_float_header(Count{1} << 31, Count{1} << 31)), InputError);
}

}  // namespace
}  // namespace halognn
