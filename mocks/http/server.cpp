#include "http/server.h"

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <list>
#include <mutex>
#include <sstream>
#include <thread>
#include <utility>

#include <httplib.h>

#include "base/duration.h"
#include "base/host_port.h"
#include "base/quiet_thread.h"
#include "base/text.h"
#include "http/connection.h"

namespace consul_sync::mocks::http {
namespace {

/// Constructing an httplib server ignores SIGPIPE for the whole process, which would hide a client's fault.
struct SigpipeSetting {
  struct sigaction before{};
  SigpipeSetting() { sigaction(SIGPIPE, nullptr, &before); }
  void restore() const { sigaction(SIGPIPE, &before, nullptr); }
};

/// Each connection has a thread of its own, and httplib's handlers are told nothing of the connection.
thread_local Connection* connection_of_thread = nullptr;

// Keeps httplib from routing by regular expression, parsing forms, waiting for the body of a PUT that has no
// length, and choosing an encoding that Consul lacks.
void leave_to_handler(httplib::Request& request) {
  request.path = "/";
  request.headers.erase("Content-Type");
  if (!request.has_header("Content-Length") && !request.has_header("Transfer-Encoding")) {
    request.set_header("Content-Length", "0");
  }
  const bool gzip = request.get_header_value("Accept-Encoding").find("gzip") != std::string::npos;
  request.headers.erase("Accept-Encoding");
  if (gzip) request.set_header("Accept-Encoding", "gzip");
}

// httplib's own reading of a query splits a value at each `=`, and a filter is full of them.
std::vector<std::pair<std::string, std::string>> parameters_in(const std::string& target) {
  using httplib_releases::decode;
  std::vector<std::pair<std::string, std::string>> parameters;
  std::istringstream parts{target};
  std::string part;
  std::getline(parts, part, '?');
  while (std::getline(parts, part, '&')) {
    const auto equals = part.find('=');
    parameters.emplace_back(decode(part.substr(0, equals), true),
                            equals == std::string::npos ? "" : decode(part.substr(equals + 1), true));
  }
  return parameters;
}

/// Uses httplib to parse requests and write replies, but accepts connections itself, because httplib's loop
/// has a fixed pool of workers and is slow to stop.
class ThreadedServer final : public Server, private SigpipeSetting, private httplib_releases::StreamServer {
 public:
  ThreadedServer(http::Server::Handler handler, Duration idle_timeout)
      : handler_(std::move(handler)), idle_timeout_(idle_timeout) {
    restore();
    const httplib::Server::Handler answer = [this](const auto& in, auto& out) { handle(in, out); };
    Get("/", answer).Put("/", answer).Post("/", answer).Delete("/", answer).Patch("/", answer);
    // The default, SO_REUSEPORT, would let two servers share a port.
    set_socket_options([](socket_t descriptor) {
      const int on = 1;
      setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
      fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    });
  }

  ~ThreadedServer() override {
    if (!acceptor_.joinable()) return;
    stopping_.request_stop();
    shutdown(svr_sock_, SHUT_RDWR);
    acceptor_.join();
    close(svr_sock_);
    for (const auto& client : clients_) client.connection.hang_up();
    for (auto& client : clients_) client.thread.join();
  }

  bool start(const std::string& host, int wanted_port) {
    host_ = host;
    port_ = wanted_port == 0 ? bind_to_any_port(host) : wanted_port;
    if (port_ < 0 || (wanted_port != 0 && !bind_to_port(host, wanted_port))) return false;
    ::listen(svr_sock_, SOMAXCONN);
    acceptor_ = quiet_thread([this] { accept_all(); });
    return true;
  }

  [[nodiscard]] int port() const override { return port_; }
  [[nodiscard]] std::string address() const override { return host_and_port(host_, port_); }
  [[nodiscard]] int connections() const override { return connections_; }
  [[nodiscard]] int open_connections() const override { return open_connections_; }

 private:
  struct Client {
    Client(int descriptor, std::stop_token stopping) : connection(descriptor, std::move(stopping)) {}
    Connection connection;
    std::atomic<bool> finished;
    std::thread thread;
  };

  void accept_all() {
    while (!stopping_.stop_requested()) {
      const int descriptor = accept4(svr_sock_, nullptr, nullptr, SOCK_CLOEXEC);
      clients_.remove_if([](Client& client) {
        const bool finished = client.finished;
        if (finished) client.thread.join();
        return finished;
      });
      if (descriptor < 0) continue;
      ++connections_;
      ++open_connections_;
      auto& client = clients_.emplace_back(descriptor, stopping_.get_token());
      client.thread = std::thread{[this, &client] { serve(client); }};
    }
  }

  void serve(Client& client) {
    connection_of_thread = &client.connection;
    client.connection.set_read_timeout(idle_timeout_);
    bool closed = false;
    while (!closed && serve_one(client.connection, closed, leave_to_handler)) {
      client.connection.deliver(Reply::Delivery::whole);
    }
    client.connection.hang_up();
    --open_connections_;
    client.finished = true;
  }

  void handle(const httplib::Request& in, httplib::Response& out) const {
    Request request{in.method, in.target, in.body, {}, stopping_.get_token()};
    decode_target(request);
    for (const auto& [name, value] : in.headers) request.headers.emplace(lowercase(name), value);
    auto reply = handler_(request);
    connection_of_thread->deliver(reply.delivery);
    out.status = reply.status;
    out.body = std::move(reply.body);
    for (const auto& [name, value] : reply.headers) out.set_header(name, value);
  }

  http::Server::Handler handler_;
  Duration idle_timeout_;
  std::string host_;
  int port_{};
  std::atomic<int> connections_;
  std::atomic<int> open_connections_;
  std::stop_source stopping_;
  std::jthread acceptor_;
  std::list<Client> clients_;  // Only the acceptor thread uses this, until it has been joined.
};

}  // namespace

Result<std::unique_ptr<Server>> Server::listen(const std::string& address, Handler handler,
                                               Duration idle_timeout) {
  const auto at = parse_host_port(address);
  if (!at || !at->port || at->host.empty() || at->host.find('/') != std::string::npos) {
    return fail(Error::Kind::invalid, in_quotes(address) + " is not HOST:PORT, such as 127.0.0.1:18500");
  }
  auto server = std::make_unique<ThreadedServer>(std::move(handler), idle_timeout);
  if (!server->start(at->host, *at->port)) {
    return fail(Error::Kind::unreachable, "cannot listen on " + printable(address) +
                                              ": the port is taken, or the host is not this machine; "
                                              "127.0.0.1:0 picks a free port");
  }
  return std::unique_ptr<Server>{std::move(server)};
}

bool pause(Duration duration, const std::stop_token& stopping) {
  std::mutex mutex;
  std::unique_lock lock{mutex};
  const auto until = after(std::chrono::steady_clock::now(), duration);
  std::condition_variable_any{}.wait_until(lock, stopping, until, [] { return false; });
  return !stopping.stop_requested();
}

void decode_target(Request& request) {
  request.path = httplib_releases::decode(request.target.substr(0, request.target.find('?')), false);
  for (auto& parameter : parameters_in(request.target)) request.query.insert(std::move(parameter));
}

std::vector<std::string> query_values(const Request& request, const std::string& name) {
  std::vector<std::string> values;
  for (auto& [key, value] : parameters_in(request.target)) {
    if (key == name) values.push_back(std::move(value));
  }
  return values;
}

}  // namespace consul_sync::mocks::http
