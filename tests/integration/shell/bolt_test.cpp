#include <csignal>
#include <gale/kit/json.hpp>

#include "shell_run.hpp"

namespace gale::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* input_file = "plugin: file, options: {path: in.txt}";

std::string numbered_lines(int first, int count) {
  std::string text;
  for (int i = first; i < first + count; ++i) text += "line " + std::to_string(i) + "\n";
  return text;
}

class ShellBolt : public ShellRun {
 public:
  Result feed(const std::string& text, const std::string& behaviour, const std::string& config = "") {
    box.write("in.txt", text);
    wire(input_file, script("bolt.py, " + behaviour), config);
    return run();
  }
};

TEST_F(ShellBolt, CopiesTextOfAnySizeInOrder) {
  const std::string text =
      numbered_lines(0, 3000) + "end\n\"é人\\\n" + std::string(3 << 20, 'x') + "\nlast\n";
  const Result result = feed(text, "copy");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_TRUE(result.out == text);
  EXPECT_EQ(count("child", "acked"), 3004);
}

TEST_F(ShellBolt, ValuesKeepTheirTypes) {
  const std::string record = R"({"value":{"a":[null,true,-9007199254740993,2.0,"2"]}})";
  box.write("in.jsonl", kit::to_json(parse_json(record)["value"]));
  box.write("t.yaml", R"(
name: t
spouts: [{id: in, plugin: file, options: {path: in.jsonl, format: jsonl}}]
bolts:
  - {id: child, plugin: shell, from: in, options: {command: [python3, bolt.py, copy], fields: [value]}}
  - {id: out, plugin: file, from: child, options: {path: '-'}}
)");
  EXPECT_EQ(run().out, record + "\n");
}

TEST_F(ShellBolt, TheChildLearnsItsPlaceAndItsReceivers) {
  box.write("in.txt", "hello\n");
  box.write("t.yaml", R"(
name: t
config: {colour: blue}
spouts: [{id: a, plugin: file, options: {path: in.txt}}]
bolts:
  - id: b
    plugin: shell
    options: {command: [python3, bolt.py, describe], fields: [text], streams: {side: [note]}}
  - {id: c, plugin: file, options: {path: '-', format: lines}}
streams:
  - {from: a, to: b, grouping: {type: fields, args: [line]}}
  - {from: b, to: c, grouping: shuffle}
  - {from: b, to: c, grouping: {type: direct, streamId: side}}
)");
  const Result result = run();
  const std::vector<std::string> lines = sorted_lines_of(result.out);
  ASSERT_THAT(lines, ElementsAre(R"(["c"])", testing::_, "direct")) << result.err;
  const Data told = parse_json(lines[1]);
  EXPECT_EQ(told.items()[0]["colour"].text(), "blue");
  EXPECT_EQ(told.items()[0]["topology.name"].text(), "t");
  EXPECT_EQ(kit::to_json(told.items()[1]), kit::to_json(parse_json(R"({
    "taskid": 2, "componentid": "b", "task->component": {"1": "a", "2": "b", "3": "c"},
    "streams": ["default", "side"],
    "stream->outputfields": {"default": ["text"], "side": ["note"]},
    "stream->target->grouping": {"default": {"c": {"type": "SHUFFLE"}}, "side": {"c": {"type": "DIRECT"}}},
    "source->stream->fields": {"a": {"default": ["line"]}},
    "source->stream->grouping": {"a": {"default": {"type": "FIELDS", "fields": ["line"]}}}})")));
  EXPECT_EQ(kit::to_json(told.items()[2]),
            R"({"id":"1","comp":"a","stream":"default","task":1,"tuple":["hello"]})");
  for (const char* line : {": first\n", ": second\n", ": on stderr\n"})
    EXPECT_THAT(result.err, HasSubstr(line));
}

TEST_F(ShellBolt, WaitingInThePipeIsNoTimeout) {
  const std::string text = numbered_lines(0, 300);
  const Result result = feed(text, "slow, '0.01'", "topology.message.timeout.secs: 2");
  EXPECT_EQ(result.out, text);
  EXPECT_EQ(count("child", "failed"), 0);
  EXPECT_THAT(result.err, Not(HasSubstr("restarting")));
}

TEST_F(ShellBolt, AnErrorIsTheReasonForTheFailAfterIt) {
  EXPECT_EQ(feed("one\n", "refuse", "topology.max.attempts: 3").status, 3);
  const std::vector<Data> letters = dead_letters(box, "t");
  ASSERT_EQ(letters.size(), 1);
  EXPECT_THAT(letters[0]["reason"].text(), HasSubstr("no such customer"));
  EXPECT_EQ(count("child", "executed"), 3);
}

struct Poison {
  const char* line;
  const char* behaviour;
  const char* reason;
};

void PrintTo(const Poison& poison, std::ostream* out) { *out << poison.line << "_in_" << poison.behaviour; }

class ShellPoison : public ShellBolt, public testing::WithParamInterface<Poison> {};

// With one attempt each, a bystander that lost any would be a dead letter.
TEST_P(ShellPoison, EndsAloneAsADeadLetter) {
  const Poison poison = GetParam();
  const int bystanders = poison.behaviour == std::string("copy") ? 600 : 5;
  const Result result =
      feed(numbered_lines(0, bystanders) + poison.line + "\n" + numbered_lines(bystanders, bystanders),
           poison.behaviour,
           "topology.max.attempts: 1, topology.subprocess.timeout.secs: 3, topology.tick.tuple.freq.secs: 1");
  EXPECT_EQ(result.status, 3) << result.err;
  const std::vector<Data> letters = dead_letters(box, "t");
  ASSERT_EQ(letters.size(), 1);
  EXPECT_EQ(letters[0]["tuple"]["line"].text(), poison.line);
  EXPECT_THAT(letters[0]["reason"].text(), HasSubstr(poison.reason));
  std::vector<std::string> copied = sorted_lines_of(result.out);
  std::erase(copied, poison.line);
  EXPECT_EQ(copied, sorted_lines_of(numbered_lines(0, 2 * bystanders)));
}

INSTANTIATE_TEST_SUITE_P(
    , ShellPoison,
    testing::Values(Poison{"exit", "copy", "exited with status 1; it last said: out of cheese"},
                    Poison{"segfault", "copy", "was killed by SIGSEGV"},
                    Poison{"print", "copy", "printed \"debugging\""}, Poison{"garble", "copy", "{oops"},
                    Poison{"hang", "copy", "gave no answer for 3000 ms"},
                    Poison{"astray", "copy", "the stream \"nowhere\""}, Poison{"huge", "copy", "16 MiB"},
                    Poison{"exit", "join_on_tick", "out of cheese"}));

TEST_F(ShellBolt, EachRestartUsesOneAttemptOfThePoison) {
  EXPECT_EQ(feed("a\nexit\nb\n", "copy", "topology.max.attempts: 12").status, 3);
  EXPECT_EQ(count("child", "failed"), 12);
  EXPECT_EQ(count("out", "executed"), 2);
}

TEST_F(ShellBolt, AnEmitAfterTheLastAckIsKept) { EXPECT_EQ(feed("a\nb\n", "ack_first").out, "a\nb\n"); }

TEST_F(ShellBolt, AtMostOnceNeedsNoAckAndKeepsLateEmits) {
  const Result result =
      feed("a\n", "never_ack", "topology.acker.executors: 0, topology.message.timeout.secs: 3600");
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(result.out, "a\n");
}

TEST_F(ShellBolt, AnInputThatIsNeverAckedTimesOut) {
  const Result result = feed("a\n", "never_ack",
                             "topology.max.attempts: 1, topology.message.timeout.secs: 1, "
                             "topology.subprocess.timeout.secs: 60");
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(dead_letters(box, "t").at(0)["reason"].text(), HasSubstr("timed out"));
}

TEST_F(ShellBolt, AChildThatCannotStartStopsTheRunWithItsReason) {
  box.write("in.txt", "a\n");
  box.write("resources/early.py", "import multilang\nmultilang.shake_hands()\nraise KeyError('colour')\n");
  const std::vector<std::pair<std::string, std::string>> cases{
      {script("missing.py"), "before the handshake was done; it last said: "},
      {"command: [sleep, '600'], fields: [line]", "gave no answer for 3000 ms"},
      {script("early.py"), "gave up after 9 restarts in a row"}};
  for (const auto& [options, reason] : cases) {
    wire(input_file, options, "topology.subprocess.timeout.secs: 3");
    const Result result = run();
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr(reason));
  }
}

TEST_F(ShellBolt, AMissingProgramIsNamed) {
  box.write("in.txt", "a\n");
  wire(input_file, "command: [no-such-program], fields: [line]");
  const Result result = run();
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("cannot run 'no-such-program'"));
}

TEST_F(ShellBolt, BadOptionsAreRefusedBeforeAnythingRuns) {
  for (const char* options :
       {"command: [], fields: [line]", "command: [cat], streams: [default]",
        "command: [cat], streams: {default: line}", "command: [cat], fields: [a], streams: {default: [b]}"}) {
    wire(input_file, options);
    const Result result = run_gale(box, {"validate", "t.yaml"});
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, testing::ContainsRegex("options? '(command|streams|fields)'"));
  }
}

TEST_F(ShellBolt, AnInterruptOfTheWholeGroupLetsTheChildDrain) {
  wire("plugin: generate, options: {rate: 1000}", script("bolt.py, copy"));
  Gale gale(box, {"run", "t.yaml", "--summary", "summary.json"});
  ASSERT_TRUE(eventually([&] { return !gale.out().empty(); }));
  ::kill(-gale.pid(), SIGINT);
  const Result result = gale.wait();
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.err, Not(HasSubstr("the child")));
  EXPECT_EQ(count("out", "executed"), count("in", "emitted"));
}

TEST_F(ShellBolt, EvenAHungChildDiesWithItsWorker) {
  box.write("in.txt", "a\nhang\n");
  wire(input_file, script("bolt.py, copy"));
  Gale gale(box, {"run", "t.yaml"});
  ASSERT_TRUE(eventually([&] { return !gale.out().empty(); }));
  gale.signal(SIGKILL);
  EXPECT_TRUE(eventually([&] { return gale.processes().empty(); }));
}

}  // namespace
}  // namespace gale::test
