#include "sidecar/listener.h"

#include <atomic>
#include <cerrno>
#include <charconv>
#include <cstdint>
#include <thread>
#include <utility>

#include <httplib.h>

#include "model/quiet_thread.h"
#include "model/text.h"
#include "sidecar/posix.h"

namespace consul_sync::sidecar {
namespace {

constexpr auto plain_text = "text/plain; charset=utf-8";

struct Page {
  int status;
  std::string body;
  const char* type{plain_text};
};

Page page_at(const std::string& path, const std::function<Report()>& report) {
  if (path == "/healthz") return {200, "ok\n"};
  if (path == "/status") return {200, status_json(report()), "application/json"};
  if (path == "/metrics") return {200, metrics_text(report()), "text/plain; version=0.0.4; charset=utf-8"};
  if (path != "/readyz") return {404, "the pages are /healthz, /readyz, /status and /metrics\n"};
  const auto reason = why_not_ready(report());
  return reason ? Page{503, "not ready: " + *reason + '\n'} : Page{200, "ready\n"};
}

void configure(httplib::Server& http) {
  // The library's default lets a second server bind the same port.
  http.set_socket_options([](int socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  http.set_tcp_nodelay(true);
  // A connection holds a thread, and delays our exit, for as long as it is open.
  http.set_keep_alive_max_count(1);
  http.set_keep_alive_timeout(1);
  http.set_read_timeout(1);
  http.set_write_timeout(2);
  http.new_task_queue = [] { return new httplib::ThreadPool{8}; };
}

}  // namespace

std::optional<ListenAddress> ListenAddress::parse(std::string_view text) {
  const auto colon = text.rfind(':');
  if (colon == std::string_view::npos) return {};
  std::uint16_t number = 0;
  const auto [stop, problem] = std::from_chars(text.begin() + colon + 1, text.end(), number);
  if (problem != std::errc{} || stop != text.end()) return {};
  auto name = text.substr(0, colon);
  if (name.starts_with('[') && name.ends_with(']')) {
    name = name.substr(1, name.size() - 2);
  } else if (name.find_first_of(":/") != std::string_view::npos) {
    return {};
  }
  return ListenAddress{std::string{name.empty() ? "0.0.0.0" : name}, number};
}

struct Listener::Server {
  ~Server() {
    if (!thread.joinable()) return;
    // A stop that comes before the start is lost.
    while (!http.is_running() && !ended) std::this_thread::yield();
    http.stop();
    thread.join();
  }

  httplib::Server http;
  ListenAddress address;
  std::atomic<bool> ended{false};
  std::thread thread;
};

Result<Listener> Listener::bind(const ListenAddress& address) {
  auto server = std::make_unique<Server>();
  configure(server->http);
  server->address = address;
  errno = EADDRNOTAVAIL;  // A name that does not resolve sets none.
  if (address.port == 0) server->address.port = server->http.bind_to_any_port(address.host);
  if (address.port == 0 ? server->address.port < 0 : !server->http.bind_to_port(address.host, address.port))
    return system_failure("cannot listen on " + printable(host_and_port(address.host, address.port)));
  return Listener{std::move(server)};
}

Listener::Listener(std::unique_ptr<Server> server) : server_(std::move(server)) {}
Listener::Listener(Listener&&) noexcept = default;
Listener& Listener::operator=(Listener&&) noexcept = default;
Listener::~Listener() = default;

void Listener::serve(std::function<Report()> report) {
  server_->http.set_pre_routing_handler(
      [source = std::move(report)](const httplib::Request& request, httplib::Response& response) {
        const bool reads = request.method == "GET" || request.method == "HEAD";
        const auto page = reads ? page_at(request.path, source) : Page{405, "these pages are read-only\n"};
        response.status = page.status;
        response.set_header("Allow", "GET, HEAD");
        response.set_content(page.body, page.type);
        return httplib::Server::HandlerResponse::Handled;
      });
  server_->thread = quiet_thread([&server = *server_] {
    server.http.listen_after_bind();
    server.ended = true;
  });
}

const ListenAddress& Listener::address() const { return server_->address; }

}  // namespace consul_sync::sidecar
