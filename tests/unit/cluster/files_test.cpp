// A cluster's configuration, signed records and logs.
#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include "cluster/config.hpp"
#include "cluster/keys.hpp"
#include "cluster/records.hpp"
#include "nimbus/logbook.hpp"
#include "support/gale.hpp"

namespace gale::test {
namespace {

using cluster::Role;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class ClusterConfig : public testing::Test {
 protected:
  [[nodiscard]] cluster::Config read(const std::string& text,
                                     const cluster::Overrides& overrides = {}) const {
    box.write("supervisor.yaml", text);
    return read_config(box / "supervisor.yaml", Role::supervisor, overrides);
  }

  Sandbox box;
  cluster::Config whole{.nimbus = {"n:6627"},
                        .certificate = cluster::new_certificate({"n"}).certificate,
                        .zookeeper = {"a:2181", "10.0.0.2:1"},
                        .data_dir = "/odd: ${dir} #",
                        .master_key = cluster::new_key(),
                        .slots = {6700, 6701}};
  std::string written = config_text(whole, Role::supervisor);
};

TEST_F(ClusterConfig, IsReadAsWrittenAlsoAfterAnEditorOnWindows) {
  for (const std::string& text :
       {written, "\xEF\xBB\xBF" + absl::StrReplaceAll(
                                      written, {{"\n", "\r\n"}, {"role: supervisor", "role: Supervisor"}})}) {
    const cluster::Config config = read(text);
    EXPECT_EQ(config.zookeeper, whole.zookeeper);
    EXPECT_EQ(config.certificate, whole.certificate);
    EXPECT_EQ(config.data_dir, "/odd: ${dir} #/supervisor");
    EXPECT_EQ(config.supervisor_key, cluster::supervisor_key_of(whole.master_key));
  }
  const cluster::Config changed = read(written, {{"slots", "7000, 7001"}, {"zookeeper", "z"}});
  EXPECT_THAT(changed.slots, ElementsAre(7000, 7001));
  EXPECT_THAT(changed.zookeeper, ElementsAre("z:2181"));
}

TEST_F(ClusterConfig, HasAllItsFaultsNamedAndNoKeyShown) {
  const std::string key = cluster::supervisor_key_of(whole.master_key);
  const std::string text =
      absl::StrReplaceAll(written, {{"6701", "6800"}, {"user:", "usr:"}, {key, key + "0"}});
  EXPECT_THAT([&] { static_cast<void>(read(text, {{"nimbus", "n:http"}, {"storage", "relative"}})); },
              testing::ThrowsMessage<UsageError>(
                  AllOf(HasSubstr("the slot 6800 overlaps"), HasSubstr("did you mean 'user'"),
                        HasSubstr("command line: 'nimbus' must be HOST"), HasSubstr("'storage' must be"),
                        HasSubstr("'supervisor_key' must be"), testing::Not(HasSubstr(key)))));
}

TEST(Deployments, AreReadBackWholeAndOnlyAsNimbusSignedThem) {
  const cluster::Version version{"hash", 2, {{"count", 3}}, 4, 5, 6s};
  const control::Start start{1, "run", {2, "manifest", 3, true, true}, "replay", true, true, true};
  const cluster::Deployment job{7,
                                "job",
                                "job-1-2",
                                8,
                                false,
                                "error",
                                "notice",
                                version,
                                version,
                                start,
                                {{"s", "h", 1, 2}},
                                {cluster::Change::Kind::upgrade, 1, 2s, 3s, version, {true, {"x"}, true}, 4s},
                                {5s, version, start},
                                "request"};
  const std::string key = cluster::new_key();
  const std::string text = sign(job, key);
  const std::string path = cluster::deployments_path + "/job";
  EXPECT_EQ(cluster::verified(path, text, cluster::public_key_of(key)), job);
  EXPECT_THAT(text, HasSubstr(R"("format":1)"));
  EXPECT_THROW(
      cluster::verified(path, absl::StrReplaceAll(text, {{"hash", "mine"}}), cluster::public_key_of(key)),
      Error);
  EXPECT_THROW(cluster::verified(path + "2", text, cluster::public_key_of(key)), Error);
}

TEST(Logbook, MergesHostsByTimeAndKeepsOutputBeforeItsNextLine) {
  const Sandbox box;
  const nimbus::Logbook logbook(box.path());
  const std::string first = "2001-01-01 00:00:01.000 a1\noutput\n2001-01-01 00:00:03.000 a3\n";
  EXPECT_EQ(logbook.copy("job", "id.10.0.0.1", 0, 0, first), first.size());
  EXPECT_EQ(logbook.copy("job", "id.b", 0, 5, "after a gap\n"), 0);
  static_cast<void>(logbook.copy("job", "id.b", 0, 0, "2001-01-01 00:00:02.000 b2\nnewest\n"));
  Names lines;
  for (const auto& [host, text] : logbook.tail("job", 4))
    lines.push_back(host + ' ' + text.substr(text.rfind(' ') + 1));
  EXPECT_THAT(lines, ElementsAre("b b2", "10.0.0.1 output", "10.0.0.1 a3", "b newest"));
}

TEST(Logbook, KeepsOnlyTheEndOfALongLog) {
  const Sandbox box;
  const nimbus::Logbook logbook(box.path());
  const std::string line = std::string(1 << 20U, 'x') + '\n';
  std::uint64_t size = 0;
  for (int i = 0; i < 40; ++i) size = logbook.copy("job", "id.a", 0, size, line);
  EXPECT_EQ(size, 40 * line.size());
  EXPECT_LE(std::stoi(run_shell(box, "du -m job").out), 17);
  const auto lines = logbook.tail("job", 100);
  EXPECT_EQ(lines.size(), 15);
  EXPECT_EQ(lines.front().text + '\n', line);
}

}  // namespace
}  // namespace gale::test
