#include "common.hpp"

namespace gale::test {
namespace {

/// Copies the installed `split` to `name`, and returns its new path.
std::string copy_split(const Sandbox& box, const std::string& name) {
  box.write(name, os::read_file(os::Path(GALE_PROGRAM).parent_path() / "../lib/gale/plugins/split.so"));
  return std::filesystem::canonical(box / name);
}

TEST(Plugins, AreListedAndExplained) {
  const Sandbox box;
  EXPECT_THAT(output(box, {"plugins"}), AllOf(testing::ContainsRegex("\nfile +spout +Reads"),
                                              testing::ContainsRegex("\nfile +bolt +Appends")));
  EXPECT_THAT(
      output(box, {"plugins", "file"}),
      AllOf(HasSubstr("file (spout)"), HasSubstr("file (bolt)"), HasSubstr("/lib/gale/plugins/file.so"),
            testing::ContainsRegex("path +string +required"), HasSubstr("One of: lines, jsonl, csv.")));
  EXPECT_THAT(refusal(box, {"plugins", "spilt"}), HasSubstr("did you mean 'split'?"));

  const Data found = parse_json(output(box, {"plugins", "split", "--json"}));
  ASSERT_EQ(found.size, 1);
  EXPECT_THAT(found.items()[0]["streams"]["default"].texts(), ElementsAre("word"));
  EXPECT_EQ(found.items()[0]["options"].items()[0]["name"].text(), "field");
}

TEST(Plugins, AreSearchedForInTiers) {
  const Sandbox box;
  box.write("job/t.yaml", word_count);
  const auto file_used = [&](const Words& flags, const Words& environment) {
    Words arguments{"validate", "job/t.yaml", "--json", "--set", "input=x"};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    const Data plan = parse_json(output(box, arguments, {.environment = environment}));
    return std::string(plan["components"]["split"]["file"].text());
  };
  const std::string here = copy_split(box, "plugins/here.so");
  EXPECT_THAT(file_used({}, {}), testing::EndsWith("/lib/gale/plugins/split.so"));
  const std::string beside = copy_split(box, "job/plugins/beside.so");
  const std::string listed = copy_split(box, "listed/listed.so");
  const std::string given = copy_split(box, "given/given.so");
  EXPECT_EQ(file_used({}, {}), beside);
  EXPECT_EQ(file_used({}, {"GALE_PLUGIN_PATH=absent::listed"}), listed);
  EXPECT_EQ(file_used({"--plugins", "given"}, {"GALE_PLUGIN_PATH=listed"}), given);
  EXPECT_THAT(run_gale(box, {"plugins"}).err, HasSubstr(here + " hides the one in "));
}

TEST(Plugins, ThatAreBrokenOrClashStopEveryCommand) {
  const Sandbox box;
  box.write("t.yaml", word_count);
  box.write("plugins/notes.so", std::string(100, 'x'));
  const auto names_all =
      AllOf(HasSubstr("plugins/notes.so: cannot be loaded"), HasSubstr(copy_split(box, "plugins/a.so")),
            HasSubstr(copy_split(box, "plugins/b.so")));
  EXPECT_THAT(refusal(box, {"plugins"}), names_all);
  EXPECT_THAT(refusal(box, {"validate", "t.yaml", "--set", "input=x"}), names_all);
  EXPECT_THAT(refusal(box, {"run", "t.yaml", "--set", "input=x"}), names_all);
}

TEST(Plugins, WrittenOutsideTheTreeRunAfterOneCompilerLine) {
  const Sandbox box;
  box.write("exclaim.cpp", R"source(#include <gale/plugin.hpp>

class Exclaim : public gale::Bolt {
 public:
  static void describe(gale::Description& d) {
    d.summary("Appends a suffix to each word.").input("word").output({"word"});
    d.option<std::string>("suffix", "!!!", "Text to append.");
  }
  explicit Exclaim(const gale::Context& c) : word_(c.field("word")), suffix_(c.option<std::string>("suffix")) {}
  void execute(const gale::Tuple& in, gale::Output& out) { out.emit(std::string(in.text(word_)) + suffix_); }

 private:
  gale::Field word_;
  std::string suffix_;
};

GALE_PLUGIN(gale::bolt<Exclaim>("exclaim"))
)source");
  box.write("job/in.txt", "hello world\n");
  box.write("job/t.yaml", R"(name: outside
spouts: [{id: lines, plugin: file, options: {path: job/in.txt}}]
bolts:
  - {id: split, plugin: split, from: lines}
  - {id: loud, plugin: exclaim, from: split}
  - {id: asked, plugin: exclaim, from: loud, options: {suffix: "?"}}
  - {id: out, plugin: file, from: asked, options: {path: "-", format: lines}}
)");
  std::filesystem::create_directory(box / "job/plugins");
  const Result compiled = run_shell(box, "g++ -std=c++20 -shared -fPIC -I '" GALE_SOURCE_DIR
                                         "/sdk/include' exclaim.cpp -o job/plugins/exclaim.so");
  ASSERT_EQ(compiled.status, 0) << compiled.err;
  const Data plan = parse_json(output(box, {"validate", "job/t.yaml", "--json"}));
  EXPECT_TRUE(plan["components"]["loud"]["file"].text().ends_with("/job/plugins/exclaim.so"));
  EXPECT_EQ(output(box, {"run", "job/t.yaml"}), "hello!!!?\nworld!!!?\n");
}

}  // namespace
}  // namespace gale::test
