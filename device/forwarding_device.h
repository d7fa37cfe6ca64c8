// The base of a device that wraps another, and watches its buffers or its operations.
#pragma once

#include "device/device.h"

namespace halognn {

class ForwardingDevice : public Device {
 public:
  explicit ForwardingDevice(std::unique_ptr<Device> inner) : inner_(std::move(inner)) {}

  [[nodiscard]] std::string description() const override { return inner_->description(); }
  [[nodiscard]] double available_bytes() const override { return inner_->available_bytes(); }
  [[nodiscard]] Precision precision() const override { return inner_->precision(); }
  [[nodiscard]] bool is_host() const override { return inner_->is_host(); }
  [[nodiscard]] bool shares_edges() const override { return inner_->shares_edges(); }
  [[nodiscard]] bool packs() const override { return inner_->packs(); }

  void upload(MatrixId matrix, std::span<const float> values) override {
    inner_->upload(matrix, values);
  }
  void upload(FloatsId buffer, std::span<const float> values) override {
    inner_->upload(buffer, values);
  }
  void download(MatrixId matrix, std::span<float> values) override {
    inner_->download(matrix, values);
  }
  void download(const FloatRange& range, std::span<float> values) override {
    inner_->download(range, values);
  }
  void download(IntegersId buffer, std::span<std::int64_t> values) override {
    inner_->download(buffer, values);
  }
  std::span<std::byte> contents(MailboxId mailbox) override { return inner_->contents(mailbox); }
  bool is_ready(MailboxId mailbox) override { return inner_->is_ready(mailbox); }
  void submit(const Op& operation) override { inner_->submit(operation); }
  void wait() override { inner_->wait(); }
  double seconds_in(Phase phase) override { return inner_->seconds_in(phase); }

 protected:
  [[nodiscard]] Device& inner() const { return *inner_; }

 private:
  std::unique_ptr<Device> inner_;
};

}  // namespace halognn
