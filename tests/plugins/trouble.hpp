// A bolt that goes wrong in a chosen way on chosen tuples.
#pragma once

#include <sys/mman.h>

#include <cstdlib>
#include <map>

#include "plugins/journal.hpp"
#include "plugins/relays.hpp"

namespace gale::probes {

/// Journals "tried" before each misdeed. Other inputs are passed on, and all once it is told "mended".
class Trouble : public PassingBolt {
 public:
  static void describe(Description& d) {
    d.accumulates(false);
    d.required<std::string>("does", "What goes wrong.")
        .choices({"throw", "reject", "fatal", "unavailable", "keep", "drop", "segfault", "overflow", "abort",
                  "exit", "hang"});
    d.option<std::string>("at", "input", "When.").choices({"input", "start", "finish"});
    d.optional<Data>("on", "A list of values of the first field. Default: any.");
    d.optional<Data>("except", "A list of values that are spared.");
    d.option<int>("times", INT32_MAX, "How often this instance does it for one value.");
    d.optional<Duration>("lasting", "How long it does it, from the first time.");
    d.option<std::string>("message", "no luck", "The reason that it gives.");
  }
  explicit Trouble(const Context& c)
      : journal_(c),
        task_(c.task()),
        does_(c.option<std::string>("does")),
        at_(c.option<std::string>("at")),
        on_(c.option<Data>("on")),
        except_(c.option<Data>("except")),
        times_(c.option<int>("times")),
        lasting_(c.has("lasting") ? c.option<Duration>("lasting") : Duration::max()),
        message_(c.option<std::string>("message")) {
    if (at_ == "start") misbehave(0);
  }

  void execute(const Tuple& in, Output& out) {
    const Value& value = in.values().front();
    const std::int64_t number = value.is(GALE_INT) ? value.integer() : 0;
    if (at_ == "input" && (on_.is_null() || lists(on_, value)) && !lists(except_, value) && is_due(number)) {
      misbehave(number);
      if (does_ == "keep") kept_.push_back(in.hold());
      if (does_ == "drop") static_cast<void>(in.hold());
    } else {
      out.emit_values(in.values());
    }
  }
  void finish(Output& /*out*/) {
    if (at_ == "finish") misbehave(0);
  }

 private:
  bool is_due(std::int64_t number) {
    first_time_ = std::min(first_time_, task_.now());
    return ++tries_[number] <= times_ && task_.now() - first_time_ < lasting_ && !is_told("mended");
  }

  void misbehave(std::int64_t number) {
    journal_.write("tried", number, 0, message_);
    task_.log(GALE_DEBUG, message_);
    if (does_ == "throw") throw std::runtime_error(message_);
    if (does_ == "reject") throw Reject(message_);
    if (does_ == "fatal") throw Fatal(message_);
    if (does_ == "unavailable") throw Unavailable(message_);
    if (does_ == "segfault") write_to_forbidden_page();
    if (does_ == "overflow") descend(SIZE_MAX);
    if (does_ == "abort") std::abort();
    if (does_ == "exit") std::exit(0);
    if (does_ == "hang") std::this_thread::sleep_for(std::chrono::hours(1));
  }
  /// Unlike a null pointer, this is nothing that a sanitizer would step in for.
  static void write_to_forbidden_page() {
    *static_cast<volatile char*>(::mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) = 1;
  }
  static std::size_t descend(std::size_t levels) {
    const volatile std::size_t kept = levels;
    return levels == 0 ? 0 : descend(levels - 1) ^ kept;
  }

  Journal journal_;
  Task task_;
  std::string does_;
  std::string at_;
  Data on_;
  Data except_;
  int times_;
  Duration lasting_;
  std::string message_;
  Time first_time_ = Time::max();
  std::map<std::int64_t, int> tries_;
  std::vector<Held> kept_;
};

}  // namespace gale::probes
