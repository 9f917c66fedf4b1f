#include "probe/script/script_prober.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstddef>
#include <string_view>
#include <thread>
#include <utility>
#include <variant>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/duration.h"
#include "model/consul_limits.h"

namespace consul_sync::probing {
namespace {

constexpr std::size_t largest_max_output = 65536;  // A registrar sends no more than this.

struct OutputPipe {
  Descriptor read_end;
  Descriptor write_end;
};

/// Returns closed descriptors if too few are free.
OutputPipe open_output_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return {};
  OutputPipe opened{Descriptor{ends[0]}, Descriptor{ends[1]}};
  // A new descriptor gets the lowest free number, so that number shows how many are in use. Some builds
  // of the HTTP client call select(), and cannot use a number from FD_SETSIZE up.
  if (ends[0] >= std::min<long>(sysconf(_SC_OPEN_MAX), FD_SETSIZE) / 2) return {};
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  return opened;
}

Health health_of(const ProcessChange& end) {
  if (end.shell_status() == 0) return Health::passing;
  return end.shell_status() == 1 ? Health::warning : Health::critical;
}

class RunningScript final : public RunningProbe {
 public:
  RunningScript(pid_t pid, const std::vector<ProcessChange>& ended, Descriptor output, std::size_t max_output)
      : pid_(pid), ended_(ended), pipe_(std::move(output)), max_output_(max_output) {
    if (!pipe_) output_ = "the script's output was not captured, because too many scripts are running";
  }
  ~RunningScript() override { kill(-pid_, SIGKILL); }

  [[nodiscard]] Wakeup wakeup() const override { return {{pipe_.get()}}; }

  std::optional<ProbeResult> poll() override {
    if (pipe_) read_output();
    const auto end = std::ranges::find(ended_, pid_, &ProcessChange::pid);
    if (end == ended_.end()) return {};
    const bool failed_silently = output_.empty() && end->shell_status() != 0;
    return ProbeResult{health_of(*end), failed_silently ? "the script " + describe_end(*end) : output()};
  }

  [[nodiscard]] std::string describe_timeout(Duration timeout) const override {
    return fmt::format("the script timed out after {}\n{}", format_duration(timeout), output());
  }

 private:
  // One read empties the pipe. Reading only once means that a script which never stops writing cannot keep
  // the thread here.
  void read_output() {
    std::array<char, 65536> buffer;
    const auto count = read(pipe_.get(), buffer.data(), buffer.size());
    if (count == 0) pipe_ = {};
    if (count <= 0) return;
    const auto kept = std::min<std::size_t>(count, max_output_ - output_.size());
    output_.append(buffer.data(), kept);
    truncated_ = truncated_ || std::cmp_less(kept, count);
  }

  [[nodiscard]] std::string output() const {
    constexpr std::string_view mark = "\n[truncated]";
    if (!truncated_ || max_output_ < mark.size()) return output_;
    return output_.substr(0, max_output_ - mark.size()).append(mark);
  }

  pid_t pid_;
  const std::vector<ProcessChange>& ended_;
  Descriptor pipe_;
  std::size_t max_output_;
  std::string output_;
  bool truncated_{};
};

}  // namespace

ScriptProber::~ScriptProber() {
  log_ = {};
  for (int tries = 0; tries < 100 && !running_.empty(); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds{2});
    advance();
  }
}

bool ScriptProber::handles(const Check& check) const {
  return std::holds_alternative<LocalScriptProbe>(check.probe);
}

Result<std::unique_ptr<RunningProbe>> ScriptProber::start(const ProbeJob& job) {
  const auto& check = job.check;
  auto output = open_output_pipe();
  const auto pid =
      spawn_in_background({std::get<LocalScriptProbe>(check.probe).args, job.environment}, output.write_end);
  if (!pid) return fail(pid.error());
  running_.insert(*pid);
  const auto max_output = check.output_max_size > 0
                              ? std::min<std::size_t>(check.output_max_size, largest_max_output)
                              : default_max_output_bytes;
  return std::make_unique<RunningScript>(*pid, ended_, std::move(output.read_end), max_output);
}

Wakeup ScriptProber::wakeup() const {
  if (running_.empty()) return {};
  return {.deadline = TimePoint::clock::now() + std::chrono::milliseconds{25}};
}

void ScriptProber::advance() {
  ended_.clear();
  std::erase_if(running_, [&](pid_t pid) {
    int status = 0;
    const pid_t reaped = waitpid(pid, &status, WNOHANG);
    if (reaped == pid) ended_.push_back(ProcessChange::from_status(pid, status));
    if (reaped < 0 && log_) {
      std::exchange(log_, {})(
          LogLevel::error,
          "a script's exit status was lost, so its check times out: this program must not "
          "ignore SIGCHLD, and must wait for its own children by their process IDs");
    }
    return reaped != 0;
  });
}

}  // namespace consul_sync::probing
