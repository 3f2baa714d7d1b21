// A fixture for one `gale run` of a topology that may use the probes, and for what it leaves behind.
#pragma once

#include <gmock/gmock.h>

#include <csignal>
#include <cstdint>
#include <map>
#include <optional>

#include "support/gale.hpp"

namespace gale::test {

using Numbers = std::vector<std::int64_t>;

/// The numbers on each line.
std::vector<Numbers> rows_of(std::string_view text);

/// A line of the probes' journal.
struct Entry {
  std::string event;
  std::int64_t task = 0;
  std::int64_t value = 0;
  std::int64_t token = 0;
  std::chrono::nanoseconds time{};
  std::string text;
};

class Trial : public testing::Test {
 protected:
  /// `topology` has no name, and is run as "trial". Each of `config` is KEY=VALUE, less "topology.",
  /// or a flag such as "--fresh".
  /// In the topology, the options `*print` make a file bolt write tab-separated lines to standard output.
  void start(const std::string& topology, const Words& config = {}, const Launch& launch = {});
  /// The same for a file in topologies/, with `flags` as they are.
  void start_example(const std::string& file, Words flags);
  /// The same for any command.
  void start_command(const Words& arguments, Launch launch = {});
  [[nodiscard]] Result validate(const std::string& topology, const Words& config = {}) const;
  /// Waits for the end, and checks the exit status.
  void finish(int status = 0);
  void run(const std::string& topology, const Words& config = {}, int status = 0);
  /// Waits, and fails the test if the run ends first.
  void await(const std::function<bool()>& condition);
  void await_lines(std::size_t count);

  /// The process of "worker 0" or "acker 1"; 0 while there is none.
  [[nodiscard]] pid_t process_of(std::string node) const;
  /// The worker that has the thread, such as "in[1]"; 0 while there is none.
  [[nodiscard]] pid_t worker_with(const std::string& thread) const;
  /// Sends SIGKILL to a process of this run, and waits until Gale has logged its death.
  void kill_process(pid_t process);
  /// Sends SIGSTOP to one.
  void freeze(pid_t process) const { send(process, SIGSTOP); }
  void thaw(pid_t process) const { send(process, SIGCONT); }

  /// Sends SIGKILL to `gale` itself, and waits until all its processes are gone.
  void kill_gale();
  /// Has a process halt at the failure point, once it has been passed so often.
  void arm(const std::string& point, int passes = 0) const;
  /// Returns the process that has halted there.
  pid_t await_point(const std::string& point);

  /// Sends SIGINT, and expects a clean end.
  void stop();
  /// Signals until the run ends, since two signals in quick succession count as one.
  void stop_at_once();

  // After `finish`:
  [[nodiscard]] std::vector<Numbers> rows() const { return rows_of(result.out); }
  [[nodiscard]] Numbers sorted_column(std::size_t index = 0) const;
  [[nodiscard]] std::int64_t figure(const std::string& component, const std::string& name) const;
  [[nodiscard]] std::vector<Data> letters() const { return dead_letters(box, "trial"); }
  /// Nothing failed, and no process was replaced.
  void expect_untroubled() const;

  /// The entries so far for one event, or for all.
  [[nodiscard]] std::vector<Entry> journal(const std::string& event = "") const;

  Sandbox box;
  std::optional<Gale> gale;
  Result result;

 private:
  /// Writes the topology's file, and returns the arguments.
  [[nodiscard]] Words prepare(const std::string& command, const std::string& topology,
                              const Words& config) const;
  void send(pid_t process, int signal) const;
};

/// 0 to `count` - 1, each `copies` times.
Numbers numbers_below(std::int64_t count, int copies = 1);
Numbers without_repeats(Numbers sorted);
std::size_t occurrences(std::string_view text, std::string_view part);
std::vector<std::string> threads_of(pid_t process);

/// What coreutils count in a text file of the sandbox.
std::map<std::string, std::int64_t> word_totals(const Sandbox& box, const std::string& file);
/// The last total of each word in the word count example's output.
std::map<std::string, std::int64_t> last_totals(std::string_view output);

}  // namespace gale::test
