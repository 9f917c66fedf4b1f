#include "probe/network/transfer.h"

#include <algorithm>
#include <cctype>
#include <chrono>
#include <cstddef>
#include <exception>
#include <iterator>
#include <system_error>

#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include "base/encodings.h"
#include "base/host_port.h"
#include "model/consul_limits.h"

namespace consul_sync::probing {
namespace {

using Protocol = ProbeRequest::Protocol;

// A body is only the check's output, so a slow one does not hold up the result for longer than this.
constexpr Duration longest_wait_for_body = std::chrono::seconds{1};

/// A silent address must leave time for the others, and a slow one must get enough to answer.
Duration time_for_one_address(Duration left, long others) {
  using namespace std::chrono_literals;
  left = std::clamp<Duration>(left, 2ms, 24h);
  if (others == 0) return left + 1s;  // The caller's own timeout comes first.
  return std::max(left / (others + 1), std::min<Duration>(left / 2, 2s));
}

/// libcurl would let a child process inherit the socket.
curl_socket_t open_probe_socket(void* /*data*/, curlsocktype /*purpose*/, curl_sockaddr* address) {
  return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

/// Linux then sends the last packet of the handshake with the request, and the server wakes only once.
int delay_acknowledgements(void* /*data*/, curl_socket_t socket, curlsocktype /*purpose*/) {
  const int off = 0;
  setsockopt(socket, IPPROTO_TCP, TCP_QUICKACK, &off, sizeof off);
  return CURL_SOCKOPT_OK;
}

CURLcode apply_tls_material(CURL* /*transfer*/, void* context, void* material) {
  return static_cast<const TlsMaterial*>(material)->apply_to(static_cast<SSL_CTX*>(context))
             ? CURLE_OK
             : CURLE_SSL_CERTPROBLEM;
}

/// Adapts a method of `Transfer` to libcurl's callback for received bytes.
template <auto take>
std::size_t receive_with(char* bytes, std::size_t /*one*/, std::size_t count, void* transfer) {
  try {
    return (static_cast<Transfer*>(transfer)->*take)({bytes, count}) ? count : CURL_WRITEFUNC_ERROR;
  } catch (const std::exception&) {
    return CURL_WRITEFUNC_ERROR;  // An exception must not pass through libcurl.
  }
}

}  // namespace

/// Sets the options of a transfer, and remembers the first that libcurl refuses.
class Transfer::Options {
 public:
  explicit Options(Transfer& transfer) : transfer_(transfer) {}

  void set(CURLoption option, long number) { set_value(option, number); }
  void set(CURLoption option, const std::string& text) { set_value(option, text.c_str()); }
  void set_pointer(CURLoption option, auto pointer) { set_value(option, pointer); }

  void set_list(CURLoption option, const std::vector<std::string>& items) {
    auto& list = transfer_.lists_.emplace_back();
    for (const auto& item : items) {
      auto* first = libcurl().slist_append(list.get(), item.c_str());
      if (first == nullptr) refusal_ = CURLE_OUT_OF_MEMORY;
      if (!list) list.reset(first);
    }
    set_value(option, list.get());
  }

  [[nodiscard]] Result<> result() const {
    if (refusal_ == CURLE_OK) return {};
    return fail(Error::Kind::invalid,
                fmt::format("libcurl refuses the probe: {}", libcurl().easy_strerror(refusal_)));
  }

 private:
  void set_value(CURLoption option, auto value) {
    if (refusal_ == CURLE_OK) refusal_ = libcurl().easy_setopt(transfer_.handle_.get(), option, value);
  }

  Transfer& transfer_;
  CURLcode refusal_{CURLE_OK};
};

Transfer::Transfer(std::shared_ptr<Network> network, ProbeRequest request, TimePoint deadline)
    : network_(std::move(network)),
      request_(std::move(request)),
      deadline_(deadline),
      reply_{ReplyHead{request_.url.is_https || request_.protocol == Protocol::grpc}} {
  keep_failure(prepare());
  ++network_->transfers;
}

Transfer::~Transfer() {
  disconnect();
  --network_->transfers;
}

bool Transfer::poll() {
  if (lookup_.valid() && lookup_.wait_for(Duration::zero()) == std::future_status::ready) {
    const auto answer = std::exchange(lookup_, {}).get();
    untried_ = answer.value_or(untried_);
    keep_failure(answer ? connect_to_next_address() : fail(answer.error()));
  }
  if (!untried_.empty() && (end_ == CURLE_COULDNT_CONNECT || end_ == CURLE_OPERATION_TIMEDOUT))
    keep_failure(connect_to_next_address());
  return end_ || (next_poll_ != TimePoint::max() && TimePoint::clock::now() >= next_poll_);
}

Result<ProbeReply> Transfer::outcome() const {
  if (request_.protocol == Protocol::http && reply_.head.is_complete()) return reply_;
  if (failure_) return fail(*failure_);
  if (end_ == CURLE_OK && (request_.protocol == Protocol::tcp || reply_.head.is_complete())) return reply_;
  if (!proxy_) return fail(Error::Kind::unreachable, describe_end());
  return fail(
      Error::Kind::unreachable,
      fmt::format("through the proxy {}: {}", host_and_port(proxy_->host, proxy_->port), describe_end()));
}

std::string Transfer::describe_wait() const {
  if (lookup_.valid()) return "no answer from DNS";
  return proxy_ ? "no answer through the proxy " + host_and_port(proxy_->host, proxy_->port) : "no answer";
}

void Transfer::keep_failure(const Result<>& step) {
  if (step) return;
  failure_ = step.error();
  next_poll_ = {};
}

Result<> Transfer::prepare() {
  if (request_.obeys_proxy_variables) {
    // For an agent's gRPC check, HTTPS_PROXY applies even without TLS.
    auto url = request_.url;
    url.is_https = url.is_https || request_.protocol == Protocol::grpc;
    auto proxy = network_->proxies.proxy_for(url);
    if (!proxy) return fail(proxy.error());
    proxy_ = std::move(*proxy);
  }
  if (request_.url.is_https || (proxy_ && proxy_->scheme == "https")) {
    auto material = network_->tls_files.material_for(request_.tls, TimePoint::clock::now());
    if (!material) return fail(material.error());
    tls_ = std::move(*material);
  }
  if (is_ip_address(first_host())) return connect({});
  lookup_ = network_->resolver.resolve(first_host());
  return {};
}

// libcurl gets one address at a time. Given several, release 7.88 gives up on the first, and then sets no
// timer to start the second.
Result<> Transfer::connect_to_next_address() {
  const auto address = untried_.at(0);
  untried_.erase(untried_.begin());
  // IPv4 and IPv6 take turns, because a host often has no route for one of them.
  std::ranges::stable_partition(
      untried_, [&](const auto& other) { return looks_like_ipv6(other) != looks_like_ipv6(address); });
  disconnect();
  return connect(address);
}

void Transfer::disconnect() {
  if (handle_) network_->loop->remove(handle_.get());
  handle_.reset();
  end_.reset();
}

Result<> Transfer::connect(const std::string& address) {
  handle_.reset(libcurl().easy_init());
  own_dns_cache_.reset(libcurl().share_init());
  Options options{*this};
  options.set(CURLOPT_PROTOCOLS_STR, "http,https");
  options.set(CURLOPT_NOSIGNAL, 1);
  options.set(CURLOPT_FRESH_CONNECT, 1);
  options.set(CURLOPT_FORBID_REUSE, 1);
  options.set(CURLOPT_BUFFERSIZE, static_cast<long>(default_max_output_bytes));
  options.set_pointer(CURLOPT_ERRORBUFFER, curl_message_.data());
  options.set_pointer(CURLOPT_OPENSOCKETFUNCTION, &open_probe_socket);
  set_route(options, address);
  if (tls_) set_tls(options);
  if (request_.protocol == Protocol::tcp) {
    options.set(CURLOPT_CONNECT_ONLY, 1);
    options.set(CURLOPT_SSL_ENABLE_ALPN, 0);
  } else {
    set_message(options);
  }
  return options.result().and_then([&] { return network_->loop->add(handle_.get(), end_); });
}

void Transfer::set_route(Options& options, const std::string& address) {
  // libcurl takes the TLS server name from the URL, so the URL gets that name, and the connection the host.
  const auto& url = request_.url;
  const bool is_renamed = url.is_https && !request_.tls.server_name.empty();
  auto named = url;
  if (is_renamed) named.host = request_.tls.server_name;
  if (is_renamed) options.set_list(CURLOPT_CONNECT_TO, {"::" + host_and_port(url.host, url.port)});
  options.set(CURLOPT_URL, named.origin() + url.target);
  options.set(CURLOPT_PATH_AS_IS, 1);

  // Empty values keep libcurl from reading the proxy variables itself.
  options.set(CURLOPT_NOPROXY, "");
  options.set(
      CURLOPT_PROXY,
      proxy_ ? fmt::format("{}://{}", proxy_->scheme, host_and_port(proxy_->host, proxy_->port)) : "");
  if (proxy_) {
    const auto stays = [](unsigned char c) { return std::isalnum(c) != 0 || c == ':'; };
    if (!proxy_->login.empty()) options.set(CURLOPT_PROXYUSERPWD, percent_encoded(proxy_->login, stays));
    options.set(CURLOPT_HTTPPROXYTUNNEL, request_.protocol == Protocol::grpc ? 1 : 0);
    options.set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1);
  }

  // libcurl goes through the whole of a transfer's DNS cache when the transfer ends, so none is shared.
  libcurl().share_setopt(own_dns_cache_.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_DNS);
  options.set_pointer(CURLOPT_SHARE, own_dns_cache_.get());
  if (!address.empty()) {
    options.set_list(CURLOPT_RESOLVE,
                     {fmt::format("{}:{}:{}", first_host(), proxy_ ? proxy_->port : url.port, address)});
  }
  // If libcurl ever looks up a name itself, ending the transfer must not wait for that.
  options.set(CURLOPT_QUICK_EXIT, 1);
  const auto share = time_for_one_address(deadline_ - TimePoint::clock::now(), std::ssize(untried_));
  options.set(CURLOPT_CONNECTTIMEOUT_MS, std::chrono::ceil<std::chrono::milliseconds>(share).count());
}

void Transfer::set_tls(Options& options) {
  options.set(CURLOPT_SSL_VERIFYPEER, request_.tls.skip_verify ? 0 : 1);
  options.set(CURLOPT_SSL_VERIFYHOST, request_.tls.skip_verify ? 0 : 2);
  options.set(CURLOPT_PROXY_SSL_VERIFYPEER, request_.tls.skip_verify ? 0 : 1);
  options.set(CURLOPT_PROXY_SSL_VERIFYHOST, request_.tls.skip_verify ? 0 : 2);
  // A resumed session would skip the certificates, which may have expired or been replaced.
  options.set(CURLOPT_SSL_SESSIONID_CACHE, 0);
  // libcurl reads no certificate itself, since that takes far longer than a handshake.
  for (const auto option : {CURLOPT_CAINFO, CURLOPT_CAPATH, CURLOPT_PROXY_CAINFO, CURLOPT_PROXY_CAPATH})
    options.set_pointer(option, static_cast<const char*>(nullptr));
  options.set_pointer(CURLOPT_SSL_CTX_FUNCTION, &apply_tls_material);
  options.set_pointer(CURLOPT_SSL_CTX_DATA, &*tls_);
}

void Transfer::set_message(Options& options) {
  const auto& method = request_.method;
  options.set(CURLOPT_HTTP_VERSION, request_.protocol == Protocol::grpc ? CURL_HTTP_VERSION_2_PRIOR_KNOWLEDGE
                                                                        : CURL_HTTP_VERSION_2TLS);
  if (request_.protocol == Protocol::http && !tls_) {
    options.set(CURLOPT_TCP_NODELAY, 0);  // The request is one write.
    options.set_pointer(CURLOPT_SOCKOPTFUNCTION, &delay_acknowledgements);
  }
  options.set(CURLOPT_CUSTOMREQUEST, method);
  if (!request_.body.empty() || method == "POST" || method == "PUT" || method == "PATCH") {
    options.set(CURLOPT_POSTFIELDSIZE, static_cast<long>(request_.body.size()));
    options.set_pointer(CURLOPT_POSTFIELDS, request_.body.data());
  }

  // To libcurl, `Name;` is a header with an empty value, and `Name:` leaves out one that it would add.
  std::vector<std::string> lines;
  lines.reserve(request_.headers.size() + 2);
  for (const auto& [name, value] : request_.headers)
    lines.push_back(value.empty() ? name + ';' : fmt::format("{}: {}", name, value));
  lines.insert(lines.end(), {"Content-Type:", "Expect:"});
  options.set_list(CURLOPT_HTTPHEADER, lines);

  options.set_pointer(CURLOPT_HEADERFUNCTION, &receive_with<&Transfer::take_head_line>);
  options.set_pointer(CURLOPT_HEADERDATA, this);
  options.set_pointer(CURLOPT_WRITEFUNCTION, &receive_with<&Transfer::take_body>);
  options.set_pointer(CURLOPT_WRITEDATA, this);
}

bool Transfer::take_head_line(std::string_view line) {
  const bool was_complete = reply_.head.is_complete();
  keep_failure(reply_.head.add_line(line));
  if (failure_) return false;
  if (was_complete || !reply_.head.is_complete() || request_.protocol != Protocol::http) return true;
  const auto now = TimePoint::clock::now();
  next_poll_ = now + std::min<Duration>(longest_wait_for_body, (deadline_ - now) / 2);
  return request_.method != "HEAD";
}

bool Transfer::take_body(std::string_view bytes) {
  reply_.body += bytes.substr(0, default_max_output_bytes - reply_.body.size());
  return reply_.body.size() < default_max_output_bytes;
}

std::string Transfer::describe_end() const {
  std::string detail = curl_message_.front() != '\0' ? curl_message_.data() : libcurl().easy_strerror(*end_);
  long system_error = 0;
  libcurl().easy_getinfo(handle_.get(), CURLINFO_OS_ERRNO, &system_error);
  switch (*end_) {
    case CURLE_OK:
    case CURLE_GOT_NOTHING:
      return "the connection ended without a whole HTTP reply";
    case CURLE_COULDNT_CONNECT:
      return "cannot connect: " +
             (system_error == 0 ? detail : std::generic_category().message(static_cast<int>(system_error)));
    case CURLE_PEER_FAILED_VERIFICATION:
      return "the certificate is not trusted: " + detail;
    case CURLE_SSL_CONNECT_ERROR:
      return "the TLS handshake failed: " + detail;
    case CURLE_UNSUPPORTED_PROTOCOL:
      return "the reply is not HTTP: " + detail;
    // Before 8.6, libcurl has no other code for a line over its limit.
    case CURLE_OUT_OF_MEMORY:
      return "the reply has a line of over 100 KiB, or memory has run out";
    case CURLE_WRITE_ERROR:
      return "the reply is too long";
    default:
      return detail;
  }
}

}  // namespace consul_sync::probing
