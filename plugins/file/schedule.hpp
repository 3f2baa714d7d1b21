// Decides which file a spout's task reads next. One thread.
#pragma once

#include <gale/context.hpp>
#include <memory>

#include "file_reader.hpp"
#include "saved.hpp"

namespace gale::file {

class Schedule {
 public:
  struct Turn {
    Next next;
    FileReader* reader = nullptr;  ///< Valid until the next turn.
  };

  Schedule() = default;
  Schedule(const Schedule&) = delete;
  Schedule& operator=(const Schedule&) = delete;
  virtual ~Schedule() = default;

  /// Reads a block of some file. Call it when the reader of the last turn has nothing left.
  virtual Turn take_turn() = 0;
  /// Takes note of what has changed on disk.
  virtual void poll() {}
  /// Polls are asked for only between `start` and `stop`.
  virtual void start() {}
  virtual void stop() = 0;

  /// This task's part of the position, and word that it is committed.
  virtual std::vector<Data> bookmarks() = 0;
  virtual void committed() {}
};

/// Reads what `path` names now, each file to its end. Throws if that is nothing, or unreadable.
std::unique_ptr<Schedule> read_once(const Context& context, Reading& reading, const Saved& saved);
/// Reads the regular files that `path` names now or later, as they grow.
std::unique_ptr<Schedule> follow(const Context& context, Reading& reading, const Saved& saved);

}  // namespace gale::file
