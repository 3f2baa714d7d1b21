#include <chrono>

#include "copying.hpp"

namespace gale::test {
namespace {

class Generate : public Copying {
 protected:
  std::string generated(const std::string& options, int tasks = 1, int status = 0) {
    topology("plugin: generate, parallelism: " + std::to_string(tasks) + ", options: {" + options + "}",
             "options: {path: '-', format: lines}");
    return run(status);
  }
};

TEST_F(Generate, TasksShareASequence) {
  EXPECT_THAT(sorted_lines_of(generated("start: -1, count: 5", 3)), ElementsAre("-1", "0", "1", "2", "3"));
  EXPECT_EQ(generated("start: 9223372036854775806"), "9223372036854775806\n9223372036854775807\n");
  EXPECT_EQ(generated("count: 0"), "");
}

TEST_F(Generate, ValuesComeOnceOrAreRepeatedToTheCount) {
  EXPECT_EQ(generated("values: [a, 2.0, [1, 2]]"), "a\n2.0\n[1,2]\n");
  EXPECT_EQ(generated("values: [[a, 1], [b, 2]], fields: [x, y], count: 3"), "a\t1\nb\t2\na\t1\n");
}

TEST_F(Generate, TheRateIsNotExceededOverAllTasks) {
  const auto start = std::chrono::steady_clock::now();
  EXPECT_EQ(lines_of(generated("rate: 100, count: 51", 4)).size(), 51);
  EXPECT_GE(std::chrono::steady_clock::now() - start, std::chrono::milliseconds(500));
}

TEST_F(Generate, OptionsThatDoNotFitAreRefused) {
  for (const char* options :
       {"values: x", "values: [[1]], fields: [a, b]", "fields: [a, b]", "values: [], count: 1",
        "values: [a], start: 1", "rate: 0", "start: 9223372036854775807, count: 2"}) {
    EXPECT_EQ(generated(options, 1, 2), "") << options;
  }
}

TEST_F(Generate, ADeadLetterNamesItsOffset) {
  box.write("t.yaml", R"(
name: t
spouts: [{id: in, plugin: generate, options: {values: [a, b, 5]}}]
bolts: [{id: split, plugin: split, from: in}]
)");
  run(3);
  EXPECT_THAT(letters(), ElementsAre(letter(R"({"offset":2})", "expected string")));
}

}  // namespace
}  // namespace gale::test
