#include "target/catalog/retrying.h"

#include <utility>

#include "base/polling.h"

namespace consul_sync::catalog {
namespace {

bool asks_to_come_back(const Result<consul::HttpReply>& reply) {
  return reply && (reply->status == 429 || reply->status == 503);
}

/// Every write is conditional, so one that is repeated cannot take effect twice.
class RetryingTransport final : public consul::Transport {
 public:
  RetryingTransport(std::unique_ptr<Transport> inner, Duration patience)
      : inner_(std::move(inner)), patience_(patience) {}

  Result<consul::HttpReply> send(consul::HttpRequest request) override {
    for (Polling polling{has_given_up_ ? Duration{} : patience_};; polling.pause()) {
      auto reply = inner_->send(request);
      has_given_up_ = asks_to_come_back(reply);
      if (!has_given_up_ || polling.is_over()) return reply;
    }
  }
  Result<bool> reload() override { return inner_->reload(); }
  void cancel() override { inner_->cancel(); }

 private:
  std::unique_ptr<Transport> inner_;
  Duration patience_;
  bool has_given_up_{};
};

}  // namespace

Connect retrying(Connect connect, Duration patience) {
  return [open = std::move(connect), patience](std::optional<Duration> timeout) {
    return std::make_unique<RetryingTransport>(open(timeout), patience);
  };
}

}  // namespace consul_sync::catalog
