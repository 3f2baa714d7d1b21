#include "plugins/tallying.hpp"

#include <algorithm>
#include <array>

namespace gale::test {

std::string Pipeline::text() const {
  return "spouts: [{id: in, plugin: steps, options: {" + steps + "}}]\nbolts:\n  - {id: sum, from: in, " +
         bolt + "}\n  - {id: out, plugin: file, from: sum, " + sink + "}\n";
}

Rows tallied(std::int64_t end, const Numbers& left_out, std::int64_t first) {
  Rows rows;
  std::array<std::int64_t, 16> sums{};
  for (std::int64_t value = first; value < end; ++value) {
    if (std::ranges::count(left_out, value) == 0) rows.push_back({value, sums.at(value % 16) += value});
  }
  return rows;
}

void Tallying::start(const Pipeline& pipeline, Words config, const Launch& launch) {
  config.insert(config.begin(), "checkpoint.interval.ms=10");
  Trial::start(pipeline.text(), config, launch);
}

void Tallying::run(const Pipeline& pipeline, const Words& config, int status) {
  start(pipeline, config);
  finish(status);
}

void Tallying::await_safe(std::int64_t position) {
  await([&] {
    const std::vector<Entry> safe = journal("safe");
    return !safe.empty() && safe.back().value >= position;
  });
}

void Tallying::stop_halfway(const Pipeline& pipeline, const Words& config) {
  start(pipeline, config);
  await_safe(500);
  stop();
  tell("go");
}

Rows Tallying::output() const {
  Rows rows = rows_of(box.read("out"));
  std::ranges::sort(rows);
  return rows;
}

Numbers Tallying::buried() const {
  Numbers values;
  for (const Data& letter : letters()) {
    values.push_back(letter["tuple"]["value"].integer());
    EXPECT_EQ(letter["source"], Data::map({{"step", values.back()}}));
  }
  std::ranges::sort(values);
  return values;
}

std::string Tallying::contents_of(const std::string& path) const {
  return run_shell(box, "find " + path + " -type f -exec cksum {} + -o -print | sort").out;
}

Words Tallying::files(const std::string& pattern) const {
  return lines_of(run_shell(box, "ls -d " + pattern).out);
}

void Tallying::expect_no_false_ack() const {
  std::int64_t promised = 0;
  for (const Entry& entry : journal()) {
    if (entry.event == "safe" || entry.event == "acked") promised = std::max(promised, entry.value);
    EXPECT_TRUE(entry.event != "from" || entry.value >= promised) << entry.value << " after " << promised;
  }
}

}  // namespace gale::test
