// A fixture that makes a random job: its input, its topology and, by the model, its output.
#pragma once

#include "harried.hpp"
#include "model.hpp"

namespace gale::test {

/// A component's stream, and all that it is to emit.
struct Flow {
  std::string from;
  Table rows;
};

/// Records have `id`, the time `t`, the keys `a` and `b`, and the values `n`, `x` and `s`.
struct Reading {
  int records = 2000;
  std::uint32_t files = 0;  ///< 0 for up to three, whose times have nothing to do with their names.
  std::uint32_t tasks = 0;  ///< 0 for any number, and perhaps a later bolt that parses the records.
  bool striped = false;     ///< The last file has several stripes.
  bool followed = false;
};

class Modelled : public Harried {
 protected:
  /// Calls `body` for each seed, with an empty sandbox and job.
  void for_each_job(std::uint64_t seeds, const std::function<void()>& body);

  Flow source(const std::string& id, const Reading& reading = {});
  Flow window(const std::string& id, const Flow& in, const Windowing& windowing);
  Joining::Outcome join(const std::string& id, const Flow& left, const Flow& right, const Joining& joining);
  /// The first must go to the file "out".
  void write(const std::string& file, const Flow& flow);

  /// With a random key, and every aggregate.
  Windowing windowing(Windowing::Kind kind, std::int64_t size, std::int64_t slide = 0);

  /// "--set=tasks=N" gives that parallelism to all components, and "--set=rate=N" sets the spouts' pace.
  void start_job(Words config = {});
  void run_job();
  /// Of the model's rows, how many the file has.
  [[nodiscard]] std::size_t results_in(const std::string& file) const;
  [[nodiscard]] bool has_all_results() const;
  void expect_the_models_output() const;
  /// Some were published while input was still to be read.
  void expect_results_in_mid_run(const std::string& file = "out") const;

 private:
  struct Job {
    std::uint32_t lateness = 0;
    std::uint32_t workers = 0;
    std::int64_t first_time = 0;
    int records = 0;
    std::string spouts;
    std::string spout_ids;
    std::string bolts;
    std::map<std::string, Words> expected;  ///< Sorted lines, by file.
  };

  Table records(int count);
  std::string any_parallelism();
  void add_timed_bolt(const std::string& id, const std::string& head, const std::string& options);
  [[nodiscard]] std::string topology() const;

  Job job_;
};

}  // namespace gale::test
