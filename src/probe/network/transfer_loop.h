#pragma once

#include <memory>
#include <optional>

#include "base/posix.h"
#include "probe/network/libcurl.h"

namespace consul_sync::probing {

/// Drives any number of libcurl's transfers on the caller's thread, and never blocks. The caller waits for
/// `wakeup`, and then calls `advance`.
class TransferLoop {
 public:
  /// Loads libcurl if that has not been done.
  static Result<std::unique_ptr<TransferLoop>> open();

  /// Starts the transfer. When it ends, `advance` stores libcurl's code in `end`.
  Result<> add(CURL* transfer, std::optional<CURLcode>& end);
  /// Ends the transfer, and closes its connection.
  void remove(CURL* transfer);

  [[nodiscard]] Wakeup wakeup() const { return {{sockets_.get()}, timer_}; }
  void advance();

 private:
  TransferLoop() = default;

  static int watch_socket(CURL* transfer, curl_socket_t socket, int wanted, void* loop, void* unused);
  static int set_timer(CURLM* multi, long milliseconds, void* loop);

  Descriptor sockets_;  // An epoll instance.
  TimePoint timer_{TimePoint::max()};
  CurlPtr<CURLM, &Libcurl::multi_cleanup> multi_;  // This is last, because its callbacks use the others.
};

}  // namespace consul_sync::probing
