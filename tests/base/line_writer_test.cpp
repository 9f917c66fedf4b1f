#include "base/line_writer.h"

#include <array>
#include <string>

#include <doctest/doctest.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/posix.h"
#include "support/eventually.h"

namespace consul_sync {
namespace {

TEST_CASE("lines that a blocked reader has no room for are counted, and a notice takes their place") {
  std::array<int, 2> ends{};
  REQUIRE(pipe2(ends.data(), O_NONBLOCK | O_CLOEXEC) == 0);
  const Descriptor read_end{ends[0]};
  const Descriptor write_end{ends[1]};
  while (write(write_end.get(), "", 1) == 1) continue;
  SUBCASE("on a non-blocking descriptor") {}
  SUBCASE("on a blocking one") { fcntl(write_end.get(), F_SETFL, 0); }

  LineWriter writer{write_end.get(), 20,
                    [](auto count) { return "dropped " + std::to_string(count) + '\n'; }};
  constexpr std::size_t total = 100;
  for (std::size_t line = 0; line < total; ++line) writer.write(std::to_string(line) + '\n');
  const auto dropped = writer.dropped();
  CHECK(dropped >= total - 11);

  std::string expected;
  for (std::size_t line = 0; line < total - dropped; ++line) expected += std::to_string(line) + '\n';
  expected += "dropped " + std::to_string(dropped) + '\n';
  std::string received;
  const auto all_arrives = [&] {
    for (char byte = 0; read(read_end.get(), &byte, 1) == 1;) {
      if (byte != 0) received += byte;
    }
    return received == expected;
  };
  CHECK(testing::eventually(all_arrives));

  writer.write("after\n");
  expected += "after\n";
  CHECK(testing::eventually(all_arrives));
}

TEST_CASE("a line that cannot be written counts as dropped") {
  const Descriptor full{open("/dev/full", O_WRONLY | O_CLOEXEC)};
  LineWriter writer{full.get(), 100, [](auto) { return "dropped\n"; }};
  writer.write("one\n");
  writer.write("two\n");
  CHECK(testing::eventually([&] { return writer.dropped() == 2; }));
}

}  // namespace
}  // namespace consul_sync
