#include "dense/cpu/wire_coding.h"
#include "tests/device/fixture.h"

namespace halognn {
namespace {

class Transfers : public DeviceTest {
 protected:
  // The bytes that a CPU rank would send, and what it would read from them.
  static std::pair<std::vector<std::byte>, HostMatrix> coded_on_host(const Encoding& encoding,
                                                                     HostMatrix table) {
    const OwnedMatrix rows(table.rows, table.columns);
    rows.view().write_rows(0, table.values);
    std::vector<std::byte> bytes(table.rows * encoded_row_bytes(encoding.wire, table.columns));
    encode_rows(encoding, rows.view(), bytes);
    decode_rows(encoding.wire, bytes, rows.view());
    rows.view().read_rows(0, table.values);
    return {bytes, table};
  }
};

TEST_F(Transfers, AMatrixStartsAtZeroAndKeepsWhatIsUploaded) {
  EXPECT_EQ(error_of(device->zero_matrix(9, 67), {9, 67}), 0);
  const HostMatrix table = random_table(9, 67);
  std::vector<float> reused = table.values;
  const Matrix matrix = device->zero_matrix(9, 67);
  device->upload(matrix, reused);
  std::fill(reused.begin(), reused.end(), NAN);
  EXPECT_EQ(error_of(matrix, table), 0);
}

TEST_F(Transfers, ACopyOfTheWrongSizeIsRefused) {
  std::vector<float> values(5);
  EXPECT_THROW(device->upload(device->floats({1, 2}), values), std::out_of_range);
  EXPECT_THROW(device->download(device->zero_matrix(2, 2), values), std::out_of_range);
}

TEST_F(Transfers, ColumnsAreCopiedOrAdded) {
  const HostMatrix input = random_table(20, 150);
  const HostMatrix before = random_table(20, 99);
  for (const bool accumulate : {false, true}) {
    const Matrix output = place(before);
    device->submit(op::CopyColumns{place(input), 61, output, 3, 77, accumulate});
    const HostMatrix expected = tabulate(20, 99, [&](Count row, Count column) {
      if (column < 3 || column >= 80) return before(row, column);
      return input(row, column + 58) + (accumulate ? before(row, column) : 0);
    });
    EXPECT_EQ(error_of(output, expected), 0);
  }
}

TEST_F(Transfers, RowsAreTakenAndAdded) {
  for (const Count width : {1, 150}) {
    const HostMatrix table = random_table(7000, width);
    std::vector<std::int64_t> odd_rows(3500);
    for (Count at = 0; at < 3500; ++at) odd_rows[at] = 6999 - 2 * at;
    const Integers rows = device->integers(odd_rows);
    const Matrix whole = place(table);
    const Matrix part = place(random_table(3500, width));
    device->submit(op::TakeRows{whole, rows, part});
    device->submit(op::AddRows{part, rows, whole});
    const auto taken = [&](Count row, Count column) { return table(odd_rows[row], column); };
    const auto added = [&](Count row, Count column) {
      return table(row, column) * (row % 2 == 0 ? 1 : 2);
    };
    EXPECT_EQ(error_of(part, tabulate(3500, width, taken)), 0);
    EXPECT_EQ(error_of(whole, tabulate(7000, width, added)), 0);
  }
}

TEST_F(Transfers, EveryWireHasTheHostsBytes) {
  for (const Wire wire : {Wire::fp32, Wire::bf16, Wire::int8}) {
    for (const Count width : {1, 41, 300}) {
      const HostMatrix table =
          tabulate(6, width, [&](Count row, Count) { return row == 2 ? 0 : random.normal(); });
      const auto [bytes, decoded] = coded_on_host({wire, 5}, table);
      const Matrix rows = place(table);
      const Mailbox mailbox = device->mailbox(std::ssize(bytes));
      device->submit(op::EncodeRows{rows, {wire, 5}, mailbox});
      EXPECT_THAT(device->contents(mailbox).first(bytes.size()), testing::ElementsAreArray(bytes));
      EXPECT_TRUE(device->is_ready(mailbox));
      const Mailbox inbox = device->mailbox(std::ssize(bytes));
      std::ranges::copy(bytes, device->contents(inbox).begin());
      device->submit(op::DecodeRows{inbox, wire, rows});
      EXPECT_EQ(error_of(rows, decoded), 0);
    }
  }
}

TEST_F(Transfers, AMailboxMayBeRefilledBeforeItsRowsAreUsed) {
  const std::array tables{random_table(7, 5), random_table(7, 5)};
  const std::array outputs{device->zero_matrix(7, 5), device->zero_matrix(7, 5)};
  const Mailbox mailbox = device->mailbox(7 * encoded_row_bytes(Wire::fp32, 5));
  for (const int turn : {0, 1}) {
    std::ranges::copy(coded_on_host({}, tables[turn]).first, device->contents(mailbox).begin());
    device->submit(op::DecodeRows{mailbox, Wire::fp32, outputs[turn]});
  }
  device->contents(mailbox);
  for (const int turn : {0, 1}) EXPECT_EQ(error_of(outputs[turn], tables[turn]), 0);
}

TEST_F(Transfers, BuffersMayGoWhileTheirWorkIsQueued) {
  const HostMatrix table = random_table(7, 5);
  const Matrix rows = place(table);
  const Matrix output = device->zero_matrix(7, 5);
  device->submit(op::EncodeRows{rows, {}, device->mailbox(7 * encoded_row_bytes(Wire::fp32, 5))});
  device->submit(op::CopyColumns{place(table), 0, output, 0, 5});
  device->wait();
  EXPECT_EQ(error_of(output, table), 0);
}

TEST_F(Transfers, TimeIsCountedInTheOperationsPhase) {
  const Matrix rows = place(random_table(500, 64));
  const FloatRange sums = place_range(std::vector<float>(64));
  device->submit(op::SumColumns{rows, sums});
  EXPECT_GT(device->seconds_in(Phase::dense), 0);
  EXPECT_EQ(device->seconds_in(Phase::aggregation), 0);
}

using Reshaping = DeviceTest;

TEST_F(Reshaping, LeavesNoOldValueInThePadding) {
  const Matrix slot = place(tabulate(2, 16, [](Count, Count) { return NAN; }));
  device->submit(op::Reshape{slot, 2, 3});
  device->upload(slot, std::vector<float>{1, 2, 3, 4, 5, 6});
  const Matrix sums = device->zero_matrix(2, 1);
  device->submit(op::Linear{{{slot, place_range({1, 1, 1})}}, sums});
  EXPECT_EQ(error_of(sums, {2, 1, {6, 15}}), 0);
}

}  // namespace
}  // namespace halognn
