#include "probe/network/resolver.h"

#include <csignal>
#include <cstddef>
#include <deque>
#include <map>
#include <mutex>
#include <utility>

#include <pthread.h>
#include <sys/socket.h>

#include "base/catching.h"

namespace consul_sync::probing {

struct Resolver::Shared {
  static constexpr int most_threads = 4096;
  static constexpr std::size_t stack_bytes = std::size_t{256} << 10;

  struct Question {
    std::string name;
    std::promise<Addresses> answer;
  };

  /// A thread answers questions until none is left, so one that got no thread of its own only waits.
  static void* answer_questions(void* argument) {
    const std::unique_ptr<std::shared_ptr<Shared>> owner{static_cast<std::shared_ptr<Shared>*>(argument)};
    auto& shared = **owner;
    std::unique_lock lock{shared.mutex};
    while (!shared.waiting.empty()) {
      auto question = std::move(shared.waiting.front());
      shared.waiting.pop_front();
      lock.unlock();
      auto addresses = catching("the look-up", [&] { return shared.look_up(question.name); });
      lock.lock();
      shared.unanswered.erase(question.name);
      question.answer.set_value(std::move(addresses));
      shared.answered.notify();
    }
    --shared.threads;
    return nullptr;
  }

  /// `std::thread` cannot choose the size of a stack.
  static bool start_thread(const std::shared_ptr<Shared>& shared) {
    auto* argument = new std::shared_ptr<Shared>{shared};
    sigset_t all_signals;
    sigfillset(&all_signals);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setsigmask_np(&attributes, &all_signals);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_t thread{};
    const bool started = pthread_create(&thread, &attributes, answer_questions, argument) == 0;
    pthread_attr_destroy(&attributes);
    if (!started) delete argument;
    return started;
  }

  LookUp look_up;
  Notifier answered;
  std::mutex mutex;
  std::deque<Question> waiting;
  std::map<std::string, std::shared_future<Addresses>> unanswered;
  int threads{};
};

Resolver::Resolver(LookUp look_up) : shared_(std::make_shared<Shared>()) {
  shared_->look_up = std::move(look_up);
}

std::shared_future<Addresses> Resolver::resolve(const std::string& name) {
  const std::scoped_lock lock{shared_->mutex};
  if (const auto asked = shared_->unanswered.find(name); asked != shared_->unanswered.end())
    return asked->second;

  std::promise<Addresses> answer;
  auto future = answer.get_future().share();
  if (shared_->threads < Shared::most_threads && Shared::start_thread(shared_)) ++shared_->threads;
  if (shared_->threads > 0) {
    shared_->waiting.push_back({name, std::move(answer)});
    shared_->unanswered.emplace(name, future);
  } else {
    answer.set_value(
        fail(Error::Kind::unreachable,
             "cannot start a thread to resolve the name; raise the limit on processes (ulimit -u)"));
    shared_->answered.notify();
  }
  return future;
}

const Notifier& Resolver::answered() const { return shared_->answered; }

}  // namespace consul_sync::probing
