#include "config/fields/file.h"

#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "config/hcl/bounds.h"

namespace consul_sync::fields {
namespace {

struct OpenFile {
  int descriptor;
  ~OpenFile() {
    if (descriptor >= 0) ::close(descriptor);
  }
};

tl::unexpected<hcl::Diagnostic> cannot_read(const std::filesystem::path& file, const std::string& why) {
  return tl::unexpected{hcl::error({}, fmt::format("cannot read {}: {}", printable(file.string()), why))};
}

std::string last_system_error() { return std::generic_category().message(errno); }

tl::unexpected<hcl::Diagnostic> too_large(const std::filesystem::path& file) {
  const auto source = make_source(file, "");
  return tl::unexpected{hcl::error(
      start_of(*source),
      fmt::format("this file is larger than the limit of {} MiB", hcl::limits::source_bytes >> 20))};
}

hcl::Outcome<hcl::SourcePtr> read_to_end(int descriptor, const std::filesystem::path& file, Streams streams) {
  struct stat status{};
  if (::fstat(descriptor, &status) != 0) return cannot_read(file, last_system_error());
  if (streams == Streams::refused && (file == "-" || !S_ISREG(status.st_mode)))
    return cannot_read(file, "it is not a regular file, so it cannot be read again");
  if (std::cmp_greater(status.st_size, hcl::limits::source_bytes)) return too_large(file);

  std::string text;
  text.reserve(status.st_size);
  std::array<char, 16384> buffer{};
  while (const auto count = ::read(descriptor, buffer.data(), buffer.size())) {
    if (count < 0) return cannot_read(file, last_system_error());
    text.append(buffer.data(), count);
    if (text.size() > hcl::limits::source_bytes) return too_large(file);
  }
  return make_source(file, std::move(text));
}

}  // namespace

hcl::SourcePtr make_source(const std::filesystem::path& file, std::string text) {
  return hcl::Source::make(file == "-" ? "<stdin>" : file.string(), std::move(text),
                           {"token", "secret", "password", "authorization", "encrypt", "header", "bearer",
                            "cookie", "api-key", "api_key", "apikey"});
}

hcl::Outcome<hcl::SourcePtr> read_source(const std::filesystem::path& file, Streams streams) {
  if (file == "-") return read_to_end(STDIN_FILENO, file, streams);
  // Without O_NONBLOCK, opening a named pipe waits until another process writes to it.
  const int mode = O_RDONLY | O_CLOEXEC | O_NOCTTY | (streams == Streams::refused ? O_NONBLOCK : 0);
  const OpenFile opened{::open(file.c_str(), mode)};
  if (opened.descriptor < 0) return cannot_read(file, last_system_error());
  return read_to_end(opened.descriptor, file, streams);
}

hcl::Outcome<hcl::DataDocument> parse_config(const hcl::SourcePtr& source) {
  return hcl::looks_like_json(*source) ? hcl::parse_json_data(source) : hcl::parse_hcl1_data(source);
}

}  // namespace consul_sync::fields
