#include "cluster/package.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "support/gale.hpp"

namespace gale::test {
namespace {

using testing::HasSubstr;

class Package : public testing::Test {
 protected:
  Package() {
    box.write("lib/a.so", "code");
    box.write("job/resources/sub/\u00e4 b.txt", "text");
    shell(
        "mkdir job/resources/empty; : >job/resources/none; echo true >job/resources/run; chmod +x "
        "job/resources/run; ln -s run job/resources/link");
  }

  void shell(const std::string& line) const { EXPECT_EQ(run_shell(box, line).err, ""); }
  /// A genuine package, to which the line has done something in `p.tar`.
  [[nodiscard]] std::string changed_by(const std::string& line) const {
    box.write("p.tar", cluster::pack(plan));
    shell(line);
    return box.read("p.tar");
  }
  static auto refused(const std::string& why) { return testing::ThrowsMessage<UsageError>(HasSubstr(why)); }

  Sandbox box;
  topology::Plan plan{.name = "job",
                      .directory = box / "job",
                      .components = {{.id = "in", .spout = true, .plugin = {"a", box / "lib/a.so"}}}};
};

TEST_F(Package, CarriesPluginsAndResourcesAndIsTheSameForTheSameContent) {
  const std::string package = cluster::pack(plan);
  EXPECT_EQ(cluster::plan_in(package).name, "job");
  cluster::unpack(package, box / "out");
  EXPECT_EQ(box.read(cluster::plan_at(box / "out").components[0].plugin.file), "code");
  shell(
      "diff -r job/resources out/resources >&2; test -x out/resources/link -a ! -L out/resources/link || "
      "echo no >&2");

  shell("mv job moved; touch -d yesterday moved/resources/run");
  plan.directory = box / "moved";
  EXPECT_EQ(cluster::pack(plan), package);
}

TEST_F(Package, CannotUnpackOutsideItsFolder) {
  shell("echo x >x; ln -s .. up; ln x same; mkfifo pipe; truncate -s 2G holes");
  for (const auto& [addition, why] : std::vector<std::pair<std::string, std::string>>{
           {"-P --transform 's,^,../,' x", "leads out of its folder"},
           {"-P --transform 's,^,resources/../../,' x", "leads out of its folder"},
           {"-P \"$PWD/x\"", "leads out of its folder"},
           {"up", "'up' is neither"},
           {"x same", "'same' is neither"},
           {"pipe", "'pipe' is neither"},
           {"--sparse holes", "'holes' is neither"}}) {
    const std::string package = changed_by("tar -rf p.tar " + addition);
    EXPECT_THAT([&] { cluster::plan_in(package); }, refused(why)) << addition;
    EXPECT_THAT([&] { cluster::unpack(package, box / "out"); }, refused(why)) << addition;
  }
  EXPECT_FALSE(std::filesystem::exists(box / "out"));
}

TEST_F(Package, IsRefusedIfItIsIncompleteOrItsPlanImpossible) {
  for (const auto& [line, why] : std::vector<std::pair<std::string, std::string>>{
           {"tar -f p.tar --delete plan.json", "has no plan.json"},
           {"tar -f p.tar --delete plugins/0-a.so", "lacks its plugin"},
           {"tar -xf p.tar plan.json; tar -rf p.tar ./plan.json", "'plan.json' twice"},
           {"truncate -s 700 p.tar", "package"},
           {"echo name: job >p.tar", "no whole tar file"}}) {
    const std::string package = changed_by(line);
    EXPECT_THAT([&] { cluster::plan_in(package); }, refused(why)) << line;
  }
  using Change = void (*)(topology::Plan&);
  for (const Change change : std::initializer_list<Change>{
           [](topology::Plan& p) { p.name = "../x"; }, [](topology::Plan& p) { p.workers = 0; },
           [](topology::Plan& p) { p.workers = 2; }, [](topology::Plan& p) { p.components.clear(); },
           [](topology::Plan& p) { p.components[0].tasks = 4'000'000'000; },
           [](topology::Plan& p) { p.components[0].executors = 0; },
           [](topology::Plan& p) { p.edges = {{.to = 7}}; }}) {
    topology::Plan changed = plan;
    change(changed);
    EXPECT_THAT([&] { cluster::plan_in(cluster::pack(changed)); }, refused("impossible"));
  }
}

TEST_F(Package, IsNotMadeOfWhatIsTooLargeOrNoFile) {
  for (const auto& [line, why] :
       std::vector<std::pair<std::string, std::string>>{{"truncate -s 1T odd", "limit of 1 GiB"},
                                                        {"mkfifo odd", "resources/odd"},
                                                        {"ln -s missing odd", "resources/odd"},
                                                        {"ln -s . odd", "resources/odd"}}) {
    shell("cd job/resources; rm -f odd; " + line);
    EXPECT_THAT([&] { cluster::pack(plan); }, refused(why)) << line;
  }
}

}  // namespace
}  // namespace gale::test
