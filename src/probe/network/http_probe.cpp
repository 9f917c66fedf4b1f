#include <algorithm>
#include <initializer_list>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "base/encodings.h"
#include "base/scanning.h"
#include "base/text.h"
#include "probe/network/transfer_probe.h"

// The requests and the redirects are those of Go's client, which the agent uses.

namespace consul_sync::probing {
namespace {

constexpr int most_requests = 10;

bool is_redirect(int status) {
  return status == 301 || status == 302 || status == 303 || status == 307 || status == 308;
}

/// Returns nothing unless the redirect leads to an http or https URL.
std::optional<HttpUrl> redirected(const HttpUrl& from, std::string_view location) {
  const auto reference = escaped_for_url(location);
  if (reference.empty()) return from;
  const auto& curl = libcurl();
  const CurlPtr<CURLU, &Libcurl::url_cleanup> url{curl.url()};
  char* text = nullptr;
  if (curl.url_set(url.get(), CURLUPART_URL, (from.origin() + from.target).c_str(), 0) != CURLUE_OK ||
      curl.url_set(url.get(), CURLUPART_URL, reference.c_str(), 0) != CURLUE_OK ||
      curl.url_get(url.get(), CURLUPART_URL, &text, 0) != CURLUE_OK)
    return {};
  const CurlPtr<char, &Libcurl::free> owner{text};
  return HttpUrl::parse(text);
}

bool names_a_host(std::string_view location) {
  return location.starts_with("//") || location.find(':') < location.find_first_of("/?#");
}

bool is_within_domain(const std::string& host, const std::string& domain) {
  return ('.' + lowercase(host)).ends_with('.' + lowercase(domain));
}

void drop_headers(HttpProbe& probe, std::initializer_list<std::string_view> lowercase_names) {
  std::erase_if(probe.headers, [&](const auto& header) {
    return std::ranges::count(lowercase_names, lowercase(header.first)) > 0;
  });
}

class RunningHttpProbe final : public TransferProbe {
 public:
  RunningHttpProbe(std::shared_ptr<Network> network, HttpProbe probe, const HttpUrl& url, Duration timeout,
                   bool obeys_proxy_variables)
      : TransferProbe(std::move(network), fmt::format("HTTP {} {}", probe.method, url.str()), timeout),
        probe_(std::move(probe)),
        url_(url),
        declared_host_(url.host),
        obeys_proxy_variables_(obeys_proxy_variables) {
    drop_headers(probe_, {"content-length", "transfer-encoding", "trailer"});
    send(request());
  }

 private:
  [[nodiscard]] ProbeRequest request() const {
    ProbeRequest made{ProbeRequest::Protocol::http,
                      url_,
                      probe_.tls,
                      obeys_proxy_variables_,
                      probe_.method,
                      {},
                      probe_.body};
    for (const auto& [name, values] : probe_.headers) {
      for (const auto& value : values) made.headers.emplace_back(name, trimmed(value));
    }
    const auto by_default = [&](const std::string& name, const std::string& value) {
      const auto has_name = [&](const auto& header) { return lowercase(header.first) == lowercase(name); };
      if (std::ranges::none_of(made.headers, has_name)) made.headers.emplace_back(name, value);
    };
    by_default("Host", url_.authority());
    by_default("User-Agent", "Consul Health Check");
    by_default("Accept", "text/plain, text/*, */*");
    by_default("Connection", "close");
    if (const auto& login = url_.login; !login.empty()) {
      by_default("Authorization",
                 "Basic " + to_base64(login.find(':') == std::string::npos ? login + ':' : login));
    }
    if (!referrer_.empty()) by_default("Referer", referrer_);
    return made;
  }

  std::optional<ProbeResult> judge(const ProbeReply& reply) override {
    const int status = reply.head.status();
    const auto location = reply.head.field("location");
    if (is_redirect(status) && !location.empty() && !probe_.disable_redirects)
      return follow(status, location);
    const auto failure = status == 429 ? Health::warning : Health::critical;
    return ProbeResult{status / 100 == 2 ? Health::passing : failure,
                       fmt::format("{}{}{}", status, reply.body.empty() ? "" : " Output: ", reply.body)};
  }

  std::optional<ProbeResult> follow(int status, const std::string& location) {
    if (++redirects_ == most_requests)
      return ProbeResult{Health::critical, fmt::format("stopped after {} redirects", redirects_)};
    auto next = redirected(url_, location);
    if (!next) {
      return ProbeResult{Health::critical,
                         fmt::format("{}, to something other than an http or https URL", status)};
    }

    if (status != 307 && status != 308) {
      if (probe_.method != "HEAD") probe_.method = "GET";
      probe_.body.clear();
    }
    if (names_a_host(location)) {
      drop_headers(probe_, {"host"});
    } else {
      next->login = url_.login;
    }
    if (!is_within_domain(next->host, declared_host_))
      drop_headers(probe_, {"authorization", "www-authenticate", "cookie", "cookie2"});
    referrer_ = url_.is_https && !next->is_https ? "" : url_.str();
    url_ = std::move(*next);
    send(request());
    return {};
  }

  HttpProbe probe_;  // Redirects change its method, body and headers.
  HttpUrl url_;
  std::string declared_host_;
  bool obeys_proxy_variables_;
  std::string referrer_;
  int redirects_{};
};

}  // namespace

std::unique_ptr<RunningProbe> start_http_probe(std::shared_ptr<Network> network, const HttpProbe& probe,
                                               Duration timeout, bool obeys_proxy_variables) {
  auto complete = probe;
  if (complete.method.empty()) complete.method = "GET";
  return std::make_unique<RunningHttpProbe>(std::move(network), std::move(complete),
                                            HttpUrl::parse(probe.url).value(), timeout,
                                            obeys_proxy_variables);
}

}  // namespace consul_sync::probing
