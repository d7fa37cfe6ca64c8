// What a client asks of its server. The server obeys in order, and answers only questions. Both
// number a device's buffers from 1 as they are made, so making one needs no answer.
//
// The idea is rCUDA's (Pérez, Reaño and Silla 2016), applied to whole operations in place of CUDA
// calls. Orders are queued until the client needs a result, so the graph and the features cross
// once, and a single client's training epoch takes two round trips. A server opens no file, and MPI
// carries the traffic, so halognn opens no port of its own.
#pragma once

#include <array>

#include "device/device.h"
#include "remote/codec.h"

namespace halognn {

namespace request {

struct MakeMatrix {
  Count rows;
  Count columns;
};

struct MakeAdjacency {
  // An earlier adjacency with the same edges and weights, which are then left out.
  AdjacencyId like;
  std::shared_ptr<const Csr> edges;
  Payload<float> weights;
  Count sources;
  Payload<float> source_scale;
  Payload<float> destination_scale;
};

struct MakeMailbox {
  Count bytes;
};

template <class Id, class T>
struct Upload {
  Id buffer;
  Payload<T> values;
};

struct Release {
  std::uint32_t id;
};
struct Close {};
struct Leave {};

// A whole SparseMatrix, array or EdgeSet asks for a buffer of it.
using Order = std::variant<MakeMatrix, SparseMatrix, std::vector<float>, std::vector<std::int64_t>,
                           MakeAdjacency, EdgeSet, MakeMailbox, Upload<MatrixId, float>,
                           Upload<FloatsId, float>, Upload<MailboxId, std::byte>, Op, Release>;

struct Open {};  // The answer is a DeviceFacts.
struct Wait {};

template <class Source, class T>
struct Download {
  Source source;
  Count size;
};

struct ReadMailbox {
  MailboxId mailbox;
  Count bytes;
};

using Question = std::variant<Open, Wait, Download<MatrixId, float>, Download<FloatRange, float>,
                              Download<IntegersId, std::int64_t>, ReadMailbox>;

}  // namespace request

using Request = std::variant<request::Order, request::Question, request::Close, request::Leave>;

struct DeviceFacts {
  std::array<char, 512> description;
  Precision precision;
  bool shares_edges;
  bool packs;
};

// It comes with an answer, which saves the client a round trip.
struct DeviceState {
  std::array<double, 3> seconds;  // By Phase.
  double available_bytes;
};

// After its first failure a device takes no orders, and every answer repeats the failure. Any other
// answer goes on with the bytes that were asked for.
struct Reply {
  std::string failure;
  bool from_input;
  DeviceState state;  // Not for a mailbox, which must not wait for later operations.
  bool asks_to_stop;
};

}  // namespace halognn
