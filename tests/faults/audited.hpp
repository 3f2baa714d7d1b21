// A fixture that checks the verdicts of the `ledger` spout against the probes' journal.
#pragma once

#include <set>

#include "plugins/trial.hpp"

namespace gale::test {

class Audited : public Trial {
 protected:
  struct Audit {
    Numbers acked;  ///< Values, sorted.
    std::vector<Entry> failures;
    std::set<std::int64_t> unjudged;  ///< Tokens.
  };

  /// Checks that no emit has two verdicts, that each came to the task that emitted, and that all of
  /// an acked tree's leaves were done before.
  [[nodiscard]] Audit audit(int leaves) const {
    Audit found;
    std::map<std::int64_t, std::int64_t> task_of_pending;
    std::map<std::int64_t, int> done;
    for (const Entry& entry : journal()) {
      if (entry.event == "emit") task_of_pending[entry.token] = entry.task;
      if (entry.event == "done") ++done[entry.token];
      if (entry.event != "ack" && entry.event != "fail") continue;
      const auto pending = task_of_pending.extract(entry.token);
      if (!pending || pending.mapped() != entry.task ||
          (entry.event == "ack" && done[entry.token] != leaves)) {
        ADD_FAILURE() << "a false " << entry.event << " of " << entry.value << ", token " << entry.token
                      << ", with " << done[entry.token] << " leaves done";
        break;
      }
      entry.event == "ack" ? found.acked.push_back(entry.value) : found.failures.push_back(entry);
    }
    for (const auto& [token, task] : task_of_pending) found.unjudged.insert(token);
    std::ranges::sort(found.acked);
    return found;
  }

  static std::string ledger(const std::string& options) {
    return "spouts: [{id: in, plugin: ledger, parallelism: 2, numTasks: 3, options: " + options + "}]";
  }
};

}  // namespace gale::test
