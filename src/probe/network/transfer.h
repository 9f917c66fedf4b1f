#pragma once

#include <array>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/http_url.h"
#include "consul_sync/check.h"
#include "probe/network/network.h"
#include "probe/network/reply_head.h"

namespace consul_sync::probing {

struct ProbeRequest {
  enum class Protocol {
    tcp,   ///< Only the connection is made, with TLS if the URL is https. The reply is empty.
    http,  ///< The reply counts once its head is complete, whatever happens to the body.
    grpc,  ///< The request uses HTTP/2, and the reply must be whole.
  };

  Protocol protocol{};
  HttpUrl url;  ///< Its login is not sent.
  ProbeTls tls{};
  bool obeys_proxy_variables{};
  std::string method{};
  std::vector<std::pair<std::string, std::string>> headers{};
  std::string body{};
};

struct ProbeReply {
  ReplyHead head;
  std::string body;  ///< Its start, if it is long.
};

/// One request, on a connection of its own. It follows no redirect. Destroying it closes the connection.
class Transfer {
 public:
  /// The caller gives up at `deadline`. The transfer only shares the time out among its steps.
  Transfer(std::shared_ptr<Network> network, ProbeRequest request, TimePoint deadline);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer();

  /// When to call `poll`, besides after each wakeup of the network's loop and resolver.
  [[nodiscard]] TimePoint next_poll() const { return next_poll_; }
  /// Returns whether the transfer has ended. Then call `outcome`.
  bool poll();
  [[nodiscard]] Result<ProbeReply> outcome() const;

  /// Returns, for example, "no answer from DNS", for the message of a timeout.
  [[nodiscard]] std::string describe_wait() const;

 private:
  class Options;
  using List = CurlPtr<curl_slist, &Libcurl::slist_free_all>;

  [[nodiscard]] const std::string& first_host() const { return proxy_ ? proxy_->host : request_.url.host; }
  Result<> prepare();
  Result<> connect_to_next_address();
  /// `address` is empty if the host needs no look-up.
  Result<> connect(const std::string& address);
  void disconnect();
  void set_route(Options& options, const std::string& address);
  void set_tls(Options& options);
  void set_message(Options& options);
  void keep_failure(const Result<>& step);

  // These two return false to end the transfer.
  bool take_head_line(std::string_view line);
  bool take_body(std::string_view bytes);
  [[nodiscard]] std::string describe_end() const;

  std::shared_ptr<Network> network_;
  ProbeRequest request_;
  TimePoint deadline_;
  TimePoint next_poll_{TimePoint::max()};
  std::optional<ProxyServer> proxy_;
  std::shared_future<Addresses> lookup_;  // Valid only while it is awaited.
  std::vector<std::string> untried_;      // The addresses that are left, in order.
  std::optional<TlsMaterial> tls_;

  ProbeReply reply_;
  std::optional<Error> failure_;  // A failure that we found, and libcurl did not.
  std::optional<CURLcode> end_;
  std::array<char, CURL_ERROR_SIZE> curl_message_{};

  std::vector<List> lists_;
  CurlPtr<CURLSH, &Libcurl::share_cleanup> own_dns_cache_;
  CurlPtr<CURL, &Libcurl::easy_cleanup> handle_;  // This is last, because it points to the others.
};

}  // namespace consul_sync::probing
