#include "probe/network/transfer_loop.h"

#include <array>
#include <cerrno>
#include <chrono>

#include <sys/epoll.h>

namespace consul_sync::probing {

Result<std::unique_ptr<TransferLoop>> TransferLoop::open() {
  if (auto loaded = load_libcurl(); !loaded) return fail(loaded.error());
  std::unique_ptr<TransferLoop> loop{new TransferLoop};
  loop->sockets_ = Descriptor{epoll_create1(EPOLL_CLOEXEC)};
  if (!loop->sockets_) return system_failure("cannot create an epoll instance");

  const auto& curl = libcurl();
  loop->multi_.reset(curl.multi_init());
  auto* multi = loop->multi_.get();
  if (multi == nullptr) return fail(Error::Kind::invalid, "libcurl is out of memory");
  curl.multi_setopt(multi, CURLMOPT_PIPELINING, long{CURLPIPE_NOTHING});
  curl.multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, &watch_socket);
  curl.multi_setopt(multi, CURLMOPT_SOCKETDATA, loop.get());
  curl.multi_setopt(multi, CURLMOPT_TIMERFUNCTION, &set_timer);
  curl.multi_setopt(multi, CURLMOPT_TIMERDATA, loop.get());
  return loop;
}

Result<> TransferLoop::add(CURL* transfer, std::optional<CURLcode>& end) {
  libcurl().easy_setopt(transfer, CURLOPT_PRIVATE, &end);
  if (libcurl().multi_add_handle(multi_.get(), transfer) != CURLM_OK)
    return fail(Error::Kind::invalid, "libcurl cannot start a transfer");
  return {};
}

void TransferLoop::remove(CURL* transfer) { libcurl().multi_remove_handle(multi_.get(), transfer); }

void TransferLoop::advance() {
  const auto& curl = libcurl();
  int count = 0;
  if (TimePoint::clock::now() >= timer_) {
    timer_ = TimePoint::max();
    curl.multi_socket_action(multi_.get(), CURL_SOCKET_TIMEOUT, 0, &count);
  }

  std::array<epoll_event, 256> events;
  const int ready = epoll_wait(sockets_.get(), events.data(), static_cast<int>(events.size()), 0);
  for (int i = 0; i < ready; ++i) {
    // An error counts as readable, so that libcurl still reads a reply that came just before a reset.
    const auto happened = events[i].events;
    const int flags = ((happened & (EPOLLIN | EPOLLERR | EPOLLHUP)) != 0 ? CURL_CSELECT_IN : 0) |
                      ((happened & EPOLLOUT) != 0 ? CURL_CSELECT_OUT : 0);
    curl.multi_socket_action(multi_.get(), events[i].data.fd, flags, &count);
  }

  while (const auto* message = curl.multi_info_read(multi_.get(), &count)) {
    void* end = nullptr;
    curl.easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &end);
    *static_cast<std::optional<CURLcode>*>(end) = message->data.result;
  }
}

// This never reports a failure, because libcurl would then end every transfer. The one whose socket cannot be
// watched times out.
int TransferLoop::watch_socket(CURL* /*transfer*/, curl_socket_t socket, int wanted, void* loop,
                               void* /*unused*/) {
  const int sockets = static_cast<TransferLoop*>(loop)->sockets_.get();
  epoll_event event{.data = {.fd = socket}};
  if ((wanted & CURL_POLL_IN) != 0) event.events |= EPOLLIN;
  if ((wanted & CURL_POLL_OUT) != 0) event.events |= EPOLLOUT;
  if (wanted == CURL_POLL_REMOVE) {
    epoll_ctl(sockets, EPOLL_CTL_DEL, socket, nullptr);
  } else if (epoll_ctl(sockets, EPOLL_CTL_ADD, socket, &event) != 0 && errno == EEXIST) {
    epoll_ctl(sockets, EPOLL_CTL_MOD, socket, &event);
  }
  return 0;
}

int TransferLoop::set_timer(CURLM* /*multi*/, long milliseconds, void* loop) {
  static_cast<TransferLoop*>(loop)->timer_ =
      milliseconds < 0 ? TimePoint::max() : TimePoint::clock::now() + std::chrono::milliseconds{milliseconds};
  return 0;
}

}  // namespace consul_sync::probing
