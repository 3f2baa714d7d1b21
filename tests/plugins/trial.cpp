#include "plugins/trial.hpp"

#include <algorithm>
#include <csignal>
#include <fstream>
#include <sstream>

namespace gale::test {
namespace {

/// Empty if the process is gone.
std::string first_line_of(const os::Path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line;
}

os::Path folder_of(pid_t process) { return os::Path("/proc") / std::to_string(process); }

}  // namespace

Words Trial::prepare(const std::string& command, const std::string& topology, const Words& config) const {
  box.write("trial.yaml", "name: trial\nx-print: &print {path: '-', format: lines}\n" + topology);
  Words arguments{command, "trial.yaml", "--plugins", GALE_PROBES, "--summary", "summary.json"};
  for (const std::string& setting : config)
    arguments.push_back(setting.starts_with("--") ? setting : "--config=topology." + setting);
  return arguments;
}

void Trial::start(const std::string& topology, const Words& config, const Launch& launch) {
  start_command(prepare("run", topology, config), launch);
}

void Trial::start_command(const Words& arguments, Launch launch) {
  launch.environment.push_back("GALE_FAILURE_POINTS=" + (box / "points").string());
  gale.emplace(box, arguments, launch);
}

Result Trial::validate(const std::string& topology, const Words& config) const {
  return run_gale(box, prepare("validate", topology, config));
}

void Trial::start_example(const std::string& file, Words flags) {
  flags.insert(flags.begin(), {"run", GALE_SOURCE_DIR "/topologies/" + file, "--summary", "summary.json"});
  start_command(flags);
}

void Trial::finish(int status) {
  result = gale->wait();
  EXPECT_EQ(result.status, status) << result.err;
}

void Trial::run(const std::string& topology, const Words& config, int status) {
  start(topology, config);
  finish(status);
}

void Trial::await(const std::function<bool()>& condition) {
  // An exception ends the test from within a helper too.
  if (eventually([&] { return !gale->is_running() || condition(); }) && gale->is_running()) return;
  throw std::runtime_error("the run never got to what was awaited:\n" + gale->err());
}

void Trial::await_lines(std::size_t count) {
  await([&] { return occurrences(gale->out(), "\n") >= count; });
}

pid_t Trial::process_of(std::string node) const {
  std::ranges::replace(node, ' ', '-');
  for (const pid_t process : gale->processes()) {
    if (occurrences(first_line_of(folder_of(process) / "cmdline"), node + ".json") > 0) return process;
  }
  return 0;
}

pid_t Trial::worker_with(const std::string& thread) const {
  for (const pid_t process : gale->processes("gale-worker")) {
    if (std::ranges::count(threads_of(process), thread) > 0) return process;
  }
  return 0;
}

void Trial::send(pid_t process, int signal) const {
  if (process <= 0) throw std::runtime_error("there is no such process:\n" + gale->err());
  os::check(::kill(process, signal), "kill");
}

void Trial::kill_process(pid_t process) {
  const auto deaths = [&] { return occurrences(gale->err(), "was killed by SIGKILL"); };
  const std::size_t before = deaths();
  send(process, SIGKILL);
  ASSERT_TRUE(eventually([&] { return deaths() > before; })) << gale->err();
}

void Trial::kill_gale() {
  gale->signal(SIGKILL);
  finish(128 + SIGKILL);
}

void Trial::arm(const std::string& point, int passes) const {
  std::filesystem::remove(box / "points" / (point + ".reached"));
  box.write("points/next", std::string(passes, '.'));
  std::filesystem::rename(box / "points/next", box / "points" / point);
}

pid_t Trial::await_point(const std::string& point) {
  const std::string reached = "points/" + point + ".reached";
  await([&] { return box.read(reached).ends_with('\n'); });
  const pid_t process = std::stoi(box.read(reached));
  await([&] { return occurrences(first_line_of(folder_of(process) / "stat"), ") T ") > 0; });
  return process;
}

void Trial::stop() {
  gale->signal(SIGINT);
  finish();
}

void Trial::stop_at_once() {
  EXPECT_TRUE(eventually([&] {
    gale->signal(SIGINT);
    return !gale->is_running();
  }));
  finish(1);
}

std::vector<Numbers> rows_of(std::string_view text) {
  std::vector<Numbers> all;
  for (const std::string& line : lines_of(text)) {
    std::istringstream cells(line);
    all.emplace_back(std::istream_iterator<std::int64_t>(cells), std::istream_iterator<std::int64_t>());
  }
  return all;
}

Numbers Trial::sorted_column(std::size_t index) const {
  Numbers column;
  for (const Numbers& row : rows()) column.push_back(row.at(index));
  std::sort(column.data(), column.data() + column.size());
  return column;
}

std::int64_t Trial::figure(const std::string& component, const std::string& name) const {
  return parse_json(box.read("summary.json"))["components"][component][name].integer();
}

void Trial::expect_untroubled() const {
  EXPECT_THAT(result.err, testing::HasSubstr(" 0 failures, 0 dead letters"));
  for (const char* sign : {"killed", "stuck", "silent", "exited"}) {
    EXPECT_THAT(result.err, testing::Not(testing::HasSubstr(sign)));
  }
}

std::vector<Entry> Trial::journal(const std::string& event) const {
  std::string text = box.read("journal");
  text.resize(text.rfind('\n') + 1);
  std::vector<Entry> entries;
  std::istringstream lines(text);
  Entry entry;
  for (std::int64_t time = 0; lines >> entry.event >> entry.task >> entry.value >> entry.token >> time;) {
    std::getline(lines.ignore(), entry.text);
    entry.time = std::chrono::nanoseconds(time);
    if (event.empty() || entry.event == event) entries.push_back(entry);
  }
  EXPECT_TRUE(lines.eof()) << "the journal is damaged";
  return entries;
}

Numbers numbers_below(std::int64_t count, int copies) {
  Numbers numbers;
  for (std::int64_t number = 0; number < count; ++number) numbers.insert(numbers.end(), copies, number);
  return numbers;
}

Numbers without_repeats(Numbers sorted) {
  sorted.erase(std::ranges::unique(sorted).begin(), sorted.end());
  return sorted;
}

std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

std::vector<std::string> threads_of(pid_t process) {
  std::vector<std::string> names;
  std::error_code gone;
  for (std::filesystem::directory_iterator thread(folder_of(process) / "task", gone), end; thread != end;
       thread.increment(gone)) {
    names.push_back(first_line_of(thread->path() / "comm"));
  }
  return names;
}

std::map<std::string, std::int64_t> word_totals(const Sandbox& box, const std::string& file) {
  std::istringstream counted(
      run_shell(box, "export LC_ALL=C; tr -s '[:space:]' '\\n' <" + file + " | grep . | sort | uniq -c").out);
  std::map<std::string, std::int64_t> totals;
  std::string word;
  for (std::int64_t total = 0; counted >> total >> word;) totals[word] = total;
  return totals;
}

std::map<std::string, std::int64_t> last_totals(std::string_view output) {
  std::map<std::string, std::int64_t> totals;
  for (const Data& line : parse_json_lines(output)) {
    totals[std::string(line["word"].text())] = line["count"].integer();
  }
  return totals;
}

}  // namespace gale::test
