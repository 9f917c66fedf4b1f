#include "daemon/listener.h"

#include <atomic>
#include <cerrno>
#include <chrono>
#include <mutex>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <httplib.h>
#include <sys/socket.h>

#include "base/catching.h"
#include "base/host_port.h"
#include "base/quiet_thread.h"
#include "base/text.h"
#include "http/bounded_stream.h"

namespace consul_sync::daemon {
namespace {

constexpr std::size_t clients_at_once = 8;
constexpr auto pause_after_failed_accept = std::chrono::milliseconds{50};
constexpr auto longest_exchange = std::chrono::seconds{3};
constexpr auto plain_text = "text/plain; charset=utf-8";

struct ClientStream final : http::BoundedStream {
  using BoundedStream::BoundedStream;
  /// httplib only checks that this number is low enough for select(), which the stream does not use.
  [[nodiscard]] socket_t socket() const override { return 0; }
};

struct Page {
  int status;
  std::string body;
  const char* type{plain_text};
};

Page page_at(const httplib::Request& request, const std::function<Report()>& report) {
  const auto& path = request.path;
  if (path == "/healthz") return {200, "ok\n"};
  if (path == "/status") {
    return {200, status_json(is_loopback(request.remote_addr) ? report() : for_other_hosts(report())),
            "application/json"};
  }
  if (path == "/metrics") return {200, metrics_text(report()), "text/plain; version=0.0.4; charset=utf-8"};
  if (path != "/readyz") return {404, "the pages are /healthz, /readyz, /status and /metrics\n"};
  const auto reason = why_not_ready(report());
  return reason ? Page{503, "not ready: " + *reason + '\n'} : Page{200, "ready\n"};
}

void ask_for_one_whole_page(httplib::Request& request) {
  request.ranges.clear();
  request.headers.erase("Connection");
  request.set_header("Connection", "close");
}

}  // namespace

std::optional<ListenAddress> ListenAddress::parse(std::string_view text) {
  const auto parsed = parse_host_port(text);
  if (!parsed || !parsed->port || parsed->host.find('/') != std::string::npos) return {};
  return ListenAddress{parsed->host.empty() ? "0.0.0.0" : parsed->host, *parsed->port};
}

/// httplib binds the socket, parses requests and writes replies. The accept loop is ours, because httplib's
/// lets a slow client hold a thread for as long as it likes, and delay the exit.
class Listener::Server : public httplib_releases::StreamServer {
 public:
  ~Server() override {
    {
      const std::scoped_lock lock{mutex_};
      stopping_ = true;
    }
    stop_.notify();
    for (auto& worker : workers_) worker.join();
  }

  bool listen_on(const ListenAddress& wanted) {
    // The library's default lets a second server bind the same port.
    set_socket_options([](int descriptor) {
      const int on = 1;
      setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    });
    set_tcp_nodelay(true);
    address = wanted;
    errno = EADDRNOTAVAIL;  // A name that does not resolve leaves errno as it is.
    if (wanted.port == 0) address.port = bind_to_any_port(wanted.host);
    if (wanted.port == 0 ? address.port < 0 : !bind_to_port(wanted.host, wanted.port)) return false;
    listening_ = Descriptor{svr_sock_};
    return fcntl(listening_.get(), F_SETFL, O_NONBLOCK) == 0 && ::listen(listening_.get(), SOMAXCONN) == 0;
  }

  void start() {
    const std::scoped_lock lock{mutex_};
    add_worker();
  }

  ListenAddress address;

 private:
  void add_worker() {
    workers_.push_back(quiet_thread([this] { work(); }));
  }

  /// Each thread's stack takes address space, so a further one starts only when all the others have a client.
  void keep_one_worker_free() {
    const std::scoped_lock lock{mutex_};
    if (stopping_ || clients_ < workers_.size() || workers_.size() == clients_at_once) return;
    // If the system refuses a thread, the next client waits for one of the others.
    std::ignore = catching("the listener", [&] {
      add_worker();
      return Result<>{};
    });
  }

  void work() {
    while (!stopping_) {
      if (Descriptor client{accept4(listening_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)}) {
        ClientStream stream{client.get(), nullptr, TimePoint::clock::now() + longest_exchange,
                            stop_.descriptor()};
        bool closed = false;
        ++clients_;
        keep_one_worker_free();
        serve_one(stream, closed, ask_for_one_whole_page);
        --clients_;
      } else if (errno == EAGAIN) {
        wait_for({{listening_.get(), stop_.descriptor()}});
      } else {
        wait_for({{stop_.descriptor()}, TimePoint::clock::now() + pause_after_failed_accept});
      }
    }
  }

  Descriptor listening_;
  Notifier stop_;
  std::atomic<bool> stopping_{false};
  std::atomic<std::size_t> clients_{0};
  std::mutex mutex_;  // No worker is added without this lock, nor after `stopping_` is set.
  std::vector<std::jthread> workers_;
};

Result<Listener> Listener::bind(const ListenAddress& address) {
  auto server = std::make_unique<Server>();
  if (server->listen_on(address)) return Listener{std::move(server)};
  return system_failure("cannot listen on " + printable(host_and_port(address.host, address.port)));
}

Listener::Listener(std::unique_ptr<Server> server) : server_(std::move(server)) {}
Listener::Listener(Listener&&) noexcept = default;
Listener& Listener::operator=(Listener&&) noexcept = default;
Listener::~Listener() = default;

void Listener::serve(std::function<Report()> report) {
  server_->set_pre_routing_handler(
      [source = std::move(report)](const httplib::Request& request, httplib::Response& response) {
        const bool reads = request.method == "GET" || request.method == "HEAD";
        const auto page = reads ? page_at(request, source) : Page{405, "these pages are read-only\n"};
        response.status = page.status;
        response.set_header("Allow", "GET, HEAD");
        response.set_content(page.body, page.type);
        return httplib::Server::HandlerResponse::Handled;
      });
  server_->start();
}

const ListenAddress& Listener::address() const { return server_->address; }

}  // namespace consul_sync::daemon
