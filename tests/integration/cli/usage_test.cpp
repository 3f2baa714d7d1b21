#include "common.hpp"

namespace gale::test {
namespace {

TEST(Usage, HelpListsTheCommandsAndEachHasItsOwn) {
  const Sandbox box;
  const std::string help = output(box, {"--help"});
  EXPECT_EQ(output(box, {"help"}), help);
  EXPECT_EQ(refusal(box, {}), help);
  for (const std::string command : {"run", "validate", "plugins", "dead-letters"}) {
    EXPECT_THAT(help, HasSubstr("\n  " + command + " "));
    const std::string own = output(box, {command, "--help"});
    EXPECT_THAT(own, StartsWith("Usage: gale " + command));
    EXPECT_EQ(output(box, {"help", command}), own);
    EXPECT_EQ(output(box, {command, "-h"}), own);
  }
  EXPECT_THAT(output(box, {"validate", "--help"}), AllOf(HasSubstr("--set NAME=VALUE"), HasSubstr("--json")));
}

TEST(Usage, TellsTheVersion) {
  EXPECT_THAT(output(Sandbox(), {"--version"}), testing::ContainsRegex("^gale [0-9]+\\.[0-9]+\\.[0-9]+ "));
}

TEST(Usage, SuggestsButNeverGuesses) {
  const Sandbox box;
  EXPECT_THAT(refusal(box, {"valdiate"}), HasSubstr("unknown command 'valdiate'; did you mean 'validate'?"));
  EXPECT_THAT(refusal(box, {"help", "frobnicate"}), HasSubstr("the commands are: run, validate"));
  EXPECT_THAT(refusal(box, {"--verison"}), HasSubstr("did you mean '--version'?"));
  EXPECT_THAT(refusal(box, {"plugins", "--jsno"}), HasSubstr("did you mean '--json'?"));
  EXPECT_THAT(refusal(box, {"plugins", "--js"}), HasSubstr("unknown flag '--js'; did you mean '--json'?"));
  EXPECT_THAT(refusal(box, {"dead-letters", "lsit", "t"}), HasSubstr("did you mean 'list'?"));
}

TEST(Usage, RefusesMissingAndSurplusArguments) {
  const Sandbox box;
  box.write("t.yaml", word_count);
  const std::vector<std::pair<Words, std::string>> cases{
      {{"validate"}, "'FILE' is missing"},
      {{"validate", "t.yaml", "u.yaml"}, "unexpected argument 'u.yaml'"},
      {{"validate", "t.yaml", "--set"}, "'--set' is missing"},
      {{"validate", "t.yaml", "--set", "input"}, "--set takes NAME=VALUE"},
      {{"validate", "t.yaml", "-c", "=1"}, "-c takes NAME=VALUE"},
      {{"validate", "t.yaml", "--data-dir", ""}, "--data-dir is empty"},
      {{"validate", "t.yaml", "--data-dir", "a", "--data-dir", "b"}, "--data-dir is given twice"},
      {{"validate", "t.yaml", "--data-dir", "t.yaml"}, "--data-dir t.yaml: not a folder"},
      {{"validate", "t.yaml", "--summary", "absent/s.json"}, "there is no folder"},
      {{"validate", "t.yaml", "--plugins", "absent"}, "--plugins absent: No such file"},
      {{"validate", "absent.yaml"}, "absent.yaml: No such file"},
      {{"validate", "."}, "Is a directory"}};
  for (const auto& [arguments, cause] : cases) EXPECT_THAT(refusal(box, arguments), HasSubstr(cause));
}

TEST(Usage, DoesNotEchoTheValueOfAMistypedFlag) {
  const Sandbox box;
  EXPECT_THAT(refusal(box, {"validate", "t.yaml", "--ste=password=hunter2"}), Not(HasSubstr("hunter2")));
  EXPECT_THAT(refusal(box, {"validate", "t.yaml", "password=hunter2"}), Not(HasSubstr("hunter2")));
}

TEST(Usage, FailsIfItsOutputCannotBeWritten) {
  const Result result = run_shell(Sandbox(), R"("$GALE" plugins >/dev/full)");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("No space left"));
}

}  // namespace
}  // namespace gale::test
