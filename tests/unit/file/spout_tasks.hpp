// The tasks of one `file` spout, stepped by hand, with their checkpoints and restarts.
#pragma once

#include "file/schedule.hpp"
#include "fixtures.hpp"

namespace gale::file {

class SpoutTasks : public InFolder {
 protected:
  /// From the last checkpoint, as after a worker's death.
  void start(const std::string& pattern, int count = 1) {
    tasks.clear();
    const Data options = Data::map({{"path", pattern.starts_with('/') ? pattern : path(pattern)},
                                    {"follow", follows},
                                    {"format", reading.format.syntax == kit::Syntax::csv ? "csv" : "lines"},
                                    {"encoding", reading.encoding}});
    for (int index = 0; index < count; ++index) {
      const Data known = facts(index, count, options);
      const Context context(&host, known);
      const PositionFormat format(context, follows);
      tasks.push_back({format, (follows ? follow : read_once)(context, reading, format.read(positions))});
      tasks.back().schedule->start();
    }
  }
  /// The same in a new `gale run`.
  void resume(const std::string& pattern, int count = 1) {
    end_launch();
    start(pattern, count);
  }

  /// Runs each task until it waits, or has emitted `most`. The clock stands still unless `later` moves it.
  Strings news(Duration later = {}, std::size_t most = 1U << 30U) {
    host.clock += later;
    SpoutOutput out(&host, {});
    for (Running& task : tasks) {
      task.schedule->poll();
      for (const std::size_t enough = host.records.size() + most; host.records.size() < enough;) {
        if (task.reader != nullptr && task.reader->emit_next(out)) continue;
        const Schedule::Turn turn = task.schedule->take_turn();
        task.reader = turn.reader;
        if (turn.next != Next::more) break;
      }
    }
    return std::exchange(host.records, {});
  }

  std::vector<Data> checkpoint() {
    positions.clear();
    for (const Running& task : tasks) positions.push_back(task.format.write(task.schedule->bookmarks()));
    for (const Running& task : tasks) task.schedule->committed();
    return positions;
  }

  struct Running {
    PositionFormat format;
    std::unique_ptr<Schedule> schedule;
    FileReader* reader = nullptr;
  };

  Recorder host;
  Reading reading;
  bool follows = false;
  std::vector<Data> positions;
  std::vector<Running> tasks;
};

/// Distinct lines of 100 bytes, in order.
inline Strings numbered(int first, int count) {
  Strings lines;
  for (int i = first; i < first + count; ++i)
    lines.push_back(std::to_string(10000000 + i) + std::string(91, 'x'));
  return lines;
}

inline std::string joined(const Strings& lines) {
  std::string text;
  for (const std::string& line : lines) text.append(line) += '\n';
  return text;
}

}  // namespace gale::file
