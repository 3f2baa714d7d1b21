// Components written as people naturally write them, with no thought of crashes or threads.
#pragma once

#include <cstdlib>
#include <gale/plugin.hpp>
#include <iostream>
#include <thread>

namespace gale::probes {

/// Sums its inputs in memory, and declares nothing about that.
class Sum : public Bolt {
 public:
  static void describe(Description& d) { d.output({"sum"}); }
  void execute(const Tuple& in, Output& /*out*/) { sum_ += in.values().front().integer(); }
  void finish(Output& out) const { out.emit(sum_); }

 private:
  std::int64_t sum_ = 0;
};

class Print : public Bolt {
 public:
  static void execute(const Tuple& in, Output& /*out*/) {
    std::cout << std::to_string(in.values().front().integer()) + '\n';
  }
};

/// Buffers its inputs, and finds out only at the end of a batch that one of them is bad.
class Bulk : public Bolt {
 public:
  static void describe(Description& d) {
    d.required<std::int64_t>("bad", "The value.");
    d.required<std::string>("does", "What it causes.").choices({"throw", "reject", "abort"});
  }
  explicit Bulk(const Context& c)
      : bad_(c.option<std::int64_t>("bad")), does_(c.option<std::string>("does")) {}

  void execute(const Tuple& in, Output& /*out*/) { buffer_.push_back(in.values().front().integer()); }
  void end_batch() {
    const std::vector<std::int64_t> batch = std::exchange(buffer_, {});
    if (std::ranges::count(batch, bad_) > 0) {
      if (does_ == "abort") std::abort();
      if (does_ == "reject") throw Reject("refused");
      throw std::runtime_error("refused");
    }
    for (const std::int64_t value : batch) std::cout << std::to_string(value) + '\n';
  }

 private:
  std::int64_t bad_;
  std::string does_;
  std::vector<std::int64_t> buffer_;
};

class EmitsElsewhere : public Bolt {
 public:
  static void describe(Description& d) { d.output({"value"}); }
  static void execute(const Tuple& in, Output& out) {
    std::exception_ptr refusal;
    std::jthread([&] {
      try {
        out.emit_values(in.values());
      } catch (...) {
        refusal = std::current_exception();
      }
    }).join();
    if (refusal) std::rethrow_exception(refusal);
  }
};

/// Its destructor ends the process, as that of a std::thread does if it was not joined.
class ClosesBadly : public Bolt {
 public:
  ~ClosesBadly() { std::abort(); }
  static void execute(const Tuple& /*in*/, Output& /*out*/) {}
};

/// Emits the numbers on standard input, and blocks for each.
class Blocking : public Spout {
 public:
  static void describe(Description& d) { d.output({"value"}); }
  static Next next(SpoutOutput& out) {
    std::int64_t number = 0;
    if (!(std::cin >> number)) return Next::finished;
    out.emit(number);
    return Next::more;
  }
};

/// A bolt on the bare ABI that forgets to say how far it got.
inline gale_component forgetful_bolt() {
  gale_component entry = bolt<Print>("forgetful");
  entry.execute = [](void* /*self*/, const gale_batch* /*batch*/) { return GALE_OK; };
  return entry;
}

}  // namespace gale::probes
