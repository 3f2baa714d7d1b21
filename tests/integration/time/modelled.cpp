#include "modelled.hpp"

#include <gale/kit/json.hpp>

#include "simulation/simulator/seeds.hpp"

namespace gale::test {
namespace {

bool is_pace(const std::string& line) { return line.starts_with(R"({"paced":)"); }

/// They depend on the time alone, so that the order of two records with one time cannot show.
Data::Pairs values_at(std::int64_t time) {
  const auto bits = static_cast<std::int64_t>(static_cast<std::uint64_t>(time) * 0x9e3779b97f4a7c15U >> 20U);
  const auto unless = [](bool is_null, const Data& value) { return is_null ? Data() : value; };
  return {{"n", unless(bits % 5 == 0, (bits % 2001) - 1000)},
          {"x", unless(bits % 3 == 0, static_cast<double>((bits % 4001) - 2000) / 8)},
          {"s", unless(bits % 7 == 0, (bits % 2 == 0 ? "é" : "z") + std::to_string(bits % 997))}};
}

}  // namespace

void Modelled::for_each_job(std::uint64_t seeds, const std::function<void()>& body) {
  const std::string name = testing::UnitTest::GetInstance()->current_test_info()->name();
  sim::for_each_seed(seeds, [&](std::uint64_t seed) {
    for (const auto& entry : std::filesystem::directory_iterator(box.path()))
      std::filesystem::remove_all(entry);
    for (const char letter : name) seed = (seed * 31) + letter;
    random = sim::Random(seed);
    job_ = {.lateness = random.one_in(4) ? 0 : random.between(1, 60),
            .workers = random.between(1, 3),
            .first_time = random.pick(Numbers{-1000, -1000, -5'000'000, 1'800'000'000'000})};
    body();
  });
}

// A record is at most the lateness behind the latest of its file, and often exactly that.
Table Modelled::records(int count) {
  std::int64_t latest = job_.first_time + random.below(600);
  const std::uint32_t stride = random.between(3, 8);
  Table rows;
  for (int i = 0; i < count; ++i) {
    latest += random.one_in(300) ? random.below(300) : random.below(stride);
    const std::int64_t time = latest - std::clamp<std::int64_t>(random.below((3 * job_.lateness) + 1), 0,
                                                                random.one_in(2) ? job_.lateness : 0);
    Data::Pairs fields{{"id", job_.records++},
                       {"t", time},
                       {"a", random.pick(Table{"ash", "ash", "ash", "elm", "ölbaum", "", Data()})},
                       {"b", random.one_in(12) ? Data() : Data(random.below(4))}};
    std::ranges::copy(values_at(time), std::back_inserter(fields));
    rows.push_back(Data::map(std::move(fields)));
  }
  return rows;
}

std::string Modelled::any_parallelism() {
  const std::uint32_t executors = random.between(1, 3);
  return "parallelism: ${tasks:-" + std::to_string(executors) + "}, numTasks: ${tasks:-" +
         std::to_string(executors + random.below(3)) + "}";
}

Flow Modelled::source(const std::string& id, const Reading& reading) {
  const int files = static_cast<int>(reading.files > 0 ? reading.files : random.between(1, 3));
  Flow flow{id};
  for (int file = 0; file < files; ++file) {
    // A task that reads them in turn moves no watermark before its last, so that has most of the records.
    const bool is_last = file == files - 1;
    const int few = reading.striped ? 60 : reading.records / 6;
    const int count = is_last ? reading.records - (few * file) : few;
    const std::string padding(reading.striped && is_last ? (std::size_t{8} << 20U) / count : 0, ' ');
    std::string text;
    for (const Data& row : records(count)) text += kit::to_json(flow.rows.emplace_back(row)) + padding + "\n";
    // This closes every window but its own.
    if (reading.followed) text += R"({"t": 9000000000000, "a": "end", "b": 0})" + std::string("\n");
    box.write(id + "/" + std::to_string(file) + ".jsonl", text);
  }

  const std::string fields = "fields: {id: int, t: int, a: any, b: int, n: int, x: float, s: any}";
  const bool parses_later = reading.tasks == 0 && random.one_in(2);
  const std::string spout = parses_later ? id + "_lines" : id;
  job_.spout_ids += spout + ", ";
  job_.spouts += "  - {id: " + spout + ", plugin: file, " +
                 (reading.tasks > 0 ? "parallelism: " + std::to_string(reading.tasks) : any_parallelism()) +
                 ", options: {path: " + id + "/*.jsonl, " + (reading.followed ? "follow: true, " : "") +
                 (parses_later ? "" : "format: jsonl, " + fields) + "}}\n";
  if (parses_later) {
    job_.bolts += "  - {id: " + id + ", plugin: parse, from: " + spout + ", " + any_parallelism() +
                  ", options: {" + fields + "}}\n";
  }
  return flow;
}

Windowing Modelled::windowing(Windowing::Kind kind, std::int64_t size, std::int64_t slide) {
  Windowing made{kind, size, slide > 0 ? slide : size,
                 random.pick(std::vector<Words>{{"a"}, {"b"}, {"a", "b"}, {"b", "a"}, {}})};
  made.figures = {{"count"},    {"count", "s"}, {"sum", "n"},   {"sum", "x"},  {"avg", "n"},
                  {"avg", "x"}, {"min", "n"},   {"max", "x"},   {"min", "s"},  {"max", "s"},
                  {"sum", "b"}, {"first", "s"}, {"first", "x"}, {"last", "n"}, {"last", "s"}};
  if (kind == Windowing::Kind::count)
    std::erase_if(made.figures, [](const Figure& f) { return f.field == "b"; });
  std::swap(made.figures.front(), made.figures[random.below(made.figures.size())]);
  return made;
}

void Modelled::add_timed_bolt(const std::string& id, const std::string& head, const std::string& options) {
  job_.bolts += "  - {id: " + id + ", " + head + ", " + any_parallelism() + ", options: {" + options +
                ", lateness: " + std::to_string(job_.lateness) + "ms}}\n";
}

Flow Modelled::window(const std::string& id, const Flow& in, const Windowing& windowing) {
  add_timed_bolt(id, "plugin: window, from: " + in.from, windowing.options());
  return {id, windowing.of(in.rows)};
}

Joining::Outcome Modelled::join(const std::string& id, const Flow& left, const Flow& right,
                                const Joining& joining) {
  const std::string inputs = random.one_in(2) ? left.from + ", " + right.from : right.from + ", " + left.from;
  add_timed_bolt(id, "plugin: join, from: [" + inputs + "]",
                 "left: " + left.from + ", right: " + right.from + ", " + joining.options());
  return joining.of(left.rows, right.rows);
}

void Modelled::write(const std::string& file, const Flow& flow) {
  job_.bolts += "  - {id: " + file + ", plugin: file, from: [" + flow.from + ", pace], " + any_parallelism() +
                ", options: {path: " + file + "}}\n";
  Words& lines = job_.expected[file];
  for (const Data& row : flow.rows) lines.push_back(kit::to_json(row));
  std::ranges::sort(lines);
}

// An epoch is about a tenth of a second of the slowest bolt's work, so this pace makes about ten.
std::string Modelled::topology() const {
  return "spouts:\n" + job_.spouts + "bolts:\n  - {id: pace, plugin: pace, from: [" + job_.spout_ids +
         "], options: {rate: ${rate:-" + std::to_string(job_.records) + "}}}\n" + job_.bolts;
}

void Modelled::start_job(Words config) {
  config.insert(config.end(), {"--plugins=" GALE_PACE, "workers=" + std::to_string(job_.workers)});
  start(topology(), config);
}

void Modelled::run_job() {
  start_job();
  finish();
  expect_untroubled();
  expect_the_models_output();
}

std::size_t Modelled::results_in(const std::string& file) const {
  const std::string text = box.read(file);
  return std::ranges::count_if(lines_of(text.substr(0, text.rfind('\n') + 1)), std::not_fn(is_pace));
}

bool Modelled::has_all_results() const {
  return std::ranges::all_of(job_.expected,
                             [&](const auto& file) { return results_in(file.first) >= file.second.size(); });
}

void Modelled::expect_the_models_output() const {
  for (const auto& [file, expected] : job_.expected) {
    Words written = sorted_lines_of(box.read(file));
    std::erase_if(written, is_pace);
    Words missing;
    Words extra;
    std::ranges::set_difference(expected, written, std::back_inserter(missing));
    std::ranges::set_difference(written, expected, std::back_inserter(extra));
    EXPECT_TRUE(missing.empty() && extra.empty())
        << file << " lacks " << missing.size() << " of " << expected.size() << " rows, and has "
        << extra.size() << " others:\n- " << (missing.empty() ? "" : missing.front()) << "\n+ "
        << (extra.empty() ? "" : extra.front()) << "\n"
        << topology();
  }
  EXPECT_EQ(letters().size(), 0) << run_gale(box, {"dead-letters", "list", "trial"}).out.substr(0, 600)
                                 << topology();
}

void Modelled::expect_results_in_mid_run(const std::string& file) const {
  const Words lines = lines_of(box.read(file));
  // One pace may be of the first result's own epoch.
  EXPECT_GT(std::count_if(std::ranges::find_if_not(lines, is_pace), lines.end(), is_pace), 1) << file << "\n"
                                                                                              << topology();
}

}  // namespace gale::test
