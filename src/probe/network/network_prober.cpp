#include "probe/network/network_prober.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <httplib.h>

#include "base/host_port.h"
#include "base/http_url.h"
#include "base/text.h"
#include "consul/httplib_releases.h"
#include "consul/tls.h"
#include "model/consul_limits.h"

namespace consul_sync::probing {
namespace {

constexpr int most_redirects = 10;  // As in Go's client, which the agent uses.

/// cpp-httplib gives one error for both causes. It opens a socket only once it has an address.
std::string why_not_connected(Cancellation& cancellation) {
  return cancellation.has_socket() ? "the connection was refused, or the host is unreachable"
                                   : "cannot resolve the name";
}

/// The scheduler enforces the timeout. cpp-httplib's comes later, and only ends a thread that a cancellation
/// has missed.
void prepare_client(httplib::ClientImpl& client, Duration timeout, Cancellation& cancellation) {
  const auto later =
      std::chrono::ceil<std::chrono::seconds>(std::min<Duration>(timeout, std::chrono::hours{24})) +
      std::chrono::seconds{1};
  client.set_connection_timeout(later);
  client.set_read_timeout(later);
  client.set_write_timeout(later);
  client.set_socket_options([&cancellation](int socket) { cancellation.watch(socket); });
}

class TcpClient final : public httplib::ClientImpl {
 public:
  using ClientImpl::ClientImpl;

  bool can_connect() {
    Socket connected;
    auto error = httplib::Error::Success;
    const bool succeeded = create_and_connect_socket(connected, error);
    const Descriptor closing{connected.sock};
    return succeeded;
  }
};

std::string subject_of(const TcpProbe& probe) { return "TCP connect " + probe.target; }

ProbeResult probe_tcp(const TcpProbe& probe, Duration timeout, Cancellation& cancellation) {
  const auto target = parse_host_port(probe.target).value();
  TcpClient client{target.host, target.port.value()};
  prepare_client(client, timeout, cancellation);
  if (client.can_connect()) return {Health::passing, subject_of(probe) + ": Success"};
  return {Health::critical, fmt::format("{}: {}", subject_of(probe), why_not_connected(cancellation))};
}

std::string method_of(const HttpProbe& probe) { return probe.method.empty() ? "GET" : probe.method; }

std::string subject_of(const HttpProbe& probe) {
  return fmt::format("HTTP {} {}", method_of(probe), HttpUrl::parse(probe.url).value().str());
}

/// Reading the system's certificates takes far longer than a handshake, so all probes share one copy.
X509_STORE* system_authorities() {
  static X509_STORE* const store = [] {
    auto* loaded = X509_STORE_new();
    X509_STORE_set_default_paths(loaded);
    return loaded;
  }();
  return store;
}

/// `rejection` gets the reason if the server's certificate is refused.
Result<std::unique_ptr<httplib::ClientImpl>> client_for(const HttpUrl& url, const ProbeTls& tls,
                                                        std::string& rejection) {
  if (!url.is_https) return std::make_unique<httplib::ClientImpl>(url.host, url.port);
  const auto& peer = tls.server_name.empty() ? url.host : tls.server_name;
  auto client = std::make_unique<httplib::SSLClient>(peer, url.port);
  if (!client->is_valid()) return fail(Error::Kind::invalid, "OpenSSL could not make a TLS context");
  if (peer != url.host) client->set_hostname_addr_map({{peer, url.host}});
  client->enable_server_certificate_verification(false);
  if (tls.skip_verify) return client;
  auto* context = httplib_releases::context_of(*client);
  SSL_CTX_set1_cert_store(context, system_authorities());
  if (auto expected = consul::expect_peer(context, peer, rejection); !expected) return fail(expected.error());
  return client;
}

httplib::Request request_for(const HttpProbe& probe, const HttpUrl& url) {
  httplib::Request request;
  request.method = method_of(probe);
  request.path = url.target;
  request.body = probe.body;
  for (const auto& [name, values] : probe.headers) {
    for (const auto& value : values) request.headers.emplace(name, value);
  }
  const auto by_default = [&](const std::string& name, const std::string& value) {
    if (!request.has_header(name)) request.headers.emplace(name, value);
  };
  by_default("Host", url.authority());
  by_default("User-Agent", "Consul Health Check");
  by_default("Accept", "text/plain, text/*, */*");
  return request;
}

struct ProbeReply {
  int status{};
  std::string location;
  std::string body;
};

Result<ProbeReply> fetch(const HttpProbe& probe, const HttpUrl& url, Duration timeout,
                         Cancellation& cancellation) {
  std::string rejection;
  const auto made = client_for(url, probe.tls, rejection);
  if (!made) return fail(made.error());
  auto& client = **made;
  prepare_client(client, timeout, cancellation);
  httplib_releases::send_targets_as_given(client);
  if (const auto colon = url.login.find(':'); !url.login.empty()) {
    client.set_basic_auth(url.login.substr(0, colon),
                          colon == std::string::npos ? "" : url.login.substr(colon + 1));
  }

  std::string body;
  auto request = request_for(probe, url);
  request.content_receiver = [&](const char* data, std::size_t size, auto /*offset*/, auto /*total*/) {
    body.append(data, std::min(size, default_max_output_bytes - body.size()));
    return body.size() < default_max_output_bytes;
  };
  httplib::Response response;
  auto error = httplib::Error::Success;
  if (client.send(request, response, error) || body.size() == default_max_output_bytes)
    return ProbeReply{response.status, response.get_header_value("Location"), std::move(body)};

  if (!rejection.empty())
    return fail(Error::Kind::unreachable, "the certificate is not trusted: " + rejection);
  if (error == httplib::Error::Connection)
    return fail(Error::Kind::unreachable, why_not_connected(cancellation));
  if (error == httplib::Error::SSLConnection)
    return fail(Error::Kind::unreachable, "the TLS handshake failed");
  return fail(Error::Kind::no_answer, "the connection ended without a whole HTTP reply");
}

/// Changes the probe as Go's client does when it follows a redirect.
void redirect(HttpProbe& probe, int status, bool to_another_host) {
  if (status != 307 && status != 308) {
    if (probe.method != "HEAD") probe.method.clear();
    probe.body.clear();
  }
  if (!to_another_host) return;
  probe.tls.server_name.clear();
  std::erase_if(probe.headers, [](const auto& header) {
    const auto name = lowercase(header.first);
    return name == "host" || name == "authorization" || name == "cookie";
  });
}

ProbeResult probe_http(HttpProbe probe, Duration timeout, Cancellation& cancellation) {
  const auto subject = subject_of(probe);
  auto url = HttpUrl::parse(probe.url).value();
  for (int redirects = 0; redirects <= most_redirects && !cancellation.is_cancelled(); ++redirects) {
    const auto reply = fetch(probe, url, timeout, cancellation);
    if (!reply) return {Health::critical, fmt::format("{}: {}", subject, reply.error().message)};
    const auto& [status, location, body] = *reply;
    const bool follows = status / 100 == 3 && !location.empty() && !probe.disable_redirects;
    const auto next = follows ? url.follow(location) : std::nullopt;
    if (!next) {
      const auto failure = status == 429 ? Health::warning : Health::critical;
      return {status / 100 == 2 ? Health::passing : failure,
              fmt::format("{}: {}{}{}", subject, status, body.empty() ? "" : " Output: ", body)};
    }
    redirect(probe, status, next->host != url.host);
    url = *next;
  }
  return {Health::critical, fmt::format("{}: stopped after {} redirects", subject, most_redirects)};
}

}  // namespace

bool NetworkProber::handles(const Check& check) const {
  return std::holds_alternative<HttpProbe>(check.probe) || std::holds_alternative<TcpProbe>(check.probe);
}

Result<std::unique_ptr<RunningProbe>> NetworkProber::start(const ProbeJob& job,
                                                           const Environment& /*environment*/) {
  const auto& check = job.check;
  if (const auto* http = std::get_if<HttpProbe>(&check.probe))
    return threads_.start(subject_of(*http), std::bind_front(probe_http, *http, check.timeout));
  const auto& tcp = std::get<TcpProbe>(check.probe);
  return threads_.start(subject_of(tcp), std::bind_front(probe_tcp, tcp, check.timeout));
}

}  // namespace consul_sync::probing
