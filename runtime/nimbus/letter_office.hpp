// A cluster's dead letters. They outlast their topology, but only a running one can replay them. Any thread.
#pragma once

#include <atomic>
#include <set>

#include "letters/desk.hpp"
#include "nimbus/nimbus.hpp"

namespace gale::nimbus {

class LetterOffice {
 public:
  explicit LetterOffice(Nimbus& nimbus) : nimbus_(nimbus) {}

  /// Lines of JSON.
  std::string list(const std::string& name, const letters::Choice& choice);
  void purge(const std::string& name, const letters::Choice& choice, const letters::Tell& tell);
  /// Waits until the topology is through with them, and returns whether all are gone.
  bool replay(const std::string& name, const letters::Choice& choice, const letters::Tell& tell);

  /// Ends the waits.
  void close() { is_closed_ = true; }

 private:
  storage::DeadLetterFolder open(const std::string& name);
  /// Keeps other replays and purges of the topology out while it lives.
  std::shared_ptr<void> reserve(const std::string& name);
  void ask_for(const std::string& name, const std::string& request);
  bool can_replay(const std::string& name);

  Nimbus& nimbus_;
  std::mutex mutex_;
  std::set<std::string> reserved_;
  std::atomic<bool> is_closed_ = false;
};

}  // namespace gale::nimbus
