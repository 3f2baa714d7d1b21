// A record of what the test plugins saw, kept without the engine's help: the file `journal` in the
// run's folder. Each entry is one append, so the file's order holds across threads and processes,
// and a kill loses nothing. Any thread may write. Trial::journal reads it.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <gale/plugin.hpp>
#include <string>

namespace gale::probes {

/// A test tells the probes something by creating a file in the run's folder.
inline bool is_told(const char* word) { return ::access(word, F_OK) == 0; }

/// Whether an option that is a list, or absent, has the value.
inline bool lists(const Data& list, const Value& value) {
  return !list.is_null() && std::ranges::count(list.items(), value) > 0;
}

class Journal {
 public:
  explicit Journal(const Context& c)
      : file_(::open("journal", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600)), task_(c.task_id()) {}
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal() { ::close(file_); }

  void write(const std::string& event, std::int64_t value, std::int64_t token = 0,
             std::string_view text = {}) const {
    const std::int64_t time = std::chrono::steady_clock::now().time_since_epoch().count();
    std::string line = event;
    for (const std::int64_t number : {task_, value, token, time}) line += '\t' + std::to_string(number);
    line.append("\t").append(text).append("\n");
    if (::write(file_, line.data(), line.size()) != std::ssize(line)) throw Fatal("cannot write the journal");
  }

 private:
  int file_;
  std::int64_t task_;
};

}  // namespace gale::probes
