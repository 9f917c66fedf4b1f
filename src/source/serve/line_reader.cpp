#include "source/serve/line_reader.h"

#include <array>
#include <cerrno>
#include <utility>

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

namespace consul_sync::source::serve {

std::vector<Result<std::string>> LineReader::read_lines() {
  std::vector<Result<std::string>> lines;
  pollfd entry{.fd = descriptor_, .events = POLLIN};
  if (has_ended_ || ::poll(&entry, 1, 0) <= 0) return lines;
  std::array<char, 65536> buffer;
  const auto count = ::read(descriptor_, buffer.data(), buffer.size());
  if (count > 0) {
    split({buffer.data(), static_cast<std::size_t>(count)}, lines);
  } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
    has_ended_ = true;
    split("\n", lines);
  }
  return lines;
}

void LineReader::split(std::string_view text, std::vector<Result<std::string>>& lines) {
  for (;;) {
    const auto end = text.find('\n');
    if (!is_skipping_) unfinished_.append(text.substr(0, end));
    if (unfinished_.size() > longest_line) {
      lines.emplace_back(
          fail(Error::Kind::invalid, fmt::format("a line may have at most {} MiB", longest_line >> 20)));
      unfinished_.clear();
      is_skipping_ = true;
    }
    if (end == std::string_view::npos) return;
    if (unfinished_.find_first_not_of(" \t\r") != std::string::npos)
      lines.emplace_back(std::move(unfinished_));
    unfinished_.clear();
    is_skipping_ = false;
    text.remove_prefix(end + 1);
  }
}

}  // namespace consul_sync::source::serve
