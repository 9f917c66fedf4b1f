#include "config/fields/file.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "config/hcl/bounds.h"

namespace consul_sync::fields {
namespace {

struct CloseUnlessStdin {
  void operator()(std::FILE* stream) const {
    if (stream != stdin) std::fclose(stream);
  }
};

}  // namespace

hcl::SourcePtr make_source(const std::filesystem::path& file, std::string text) {
  return hcl::Source::make(file == "-" ? "<stdin>" : file.string(), std::move(text),
                           {"token", "secret", "password", "authorization", "encrypt"});
}

hcl::Outcome<hcl::SourcePtr> read_source(const std::filesystem::path& file) {
  const auto failure = [&](const std::string& why) {
    return tl::unexpected{hcl::error({}, fmt::format("cannot read {}: {}", printable(file.string()), why))};
  };
  const std::unique_ptr<std::FILE, CloseUnlessStdin> stream{file == "-" ? stdin
                                                                        : std::fopen(file.c_str(), "rbe")};
  if (!stream) return failure(std::generic_category().message(errno));

  std::string text;
  std::array<char, 16384> buffer{};
  while (const auto count = std::fread(buffer.data(), 1, buffer.size(), stream.get())) {
    text.append(buffer.data(), count);
    if (text.size() > hcl::limits::source_bytes) {
      return failure(fmt::format("it is larger than the limit of {} MiB", hcl::limits::source_bytes >> 20));
    }
  }
  if (std::ferror(stream.get()) != 0) return failure(std::generic_category().message(errno));
  return make_source(file, std::move(text));
}

hcl::Outcome<hcl::DataDocument> parse_config(const hcl::SourcePtr& source) {
  return hcl::looks_like_json(*source) ? hcl::parse_json_data(source) : hcl::parse_hcl1_data(source);
}

}  // namespace consul_sync::fields
