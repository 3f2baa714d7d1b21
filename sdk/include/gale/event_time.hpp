// Event time. Declare `d.event_time(FIELD)`, open a gale::EventTime, and define
//
//   void event_timer(const gale::Key& key, gale::Millis time, gale::Output& out);
//
// The watermark says that no input with an earlier time is still to come, unless it is late. It moves at
// each checkpoint, and the timers up to it then fire, the earliest first. At the end of the input it
// is gale::end_of_time, and all fire, so a timer must not set another for ever.
#pragma once

#include <gale/detail/timer_table.hpp>

namespace gale {
namespace detail {

class EventTimers final : public TimerTable {
 public:
  EventTimers(const Context& context, std::uint32_t index, const KeyedDeclaration<bool>& declared)
      : TimerTable(context, index, declared),
        by_arrival_(context.facts()["time_fields"].size == 0),
        waiting_before_(waiting()) {
    read_clocks();
  }

  [[nodiscard]] Millis watermark() const { return watermark_; }
  [[nodiscard]] Millis arrival() const { return arrival_; }

  void begin_call() override { read_clocks(); }

  // A backlog may hold years of event time in a second. Moving the watermark sooner keeps state small.
  void end_call() override {
    TimerTable::end_call();
    if (waiting() > waiting_before_ + std::max(plenty, waiting_before_ / 4)) task().hurry_checkpoint();
  }

  void save() override {
    TimerTable::save();
    waiting_before_ = waiting();
  }

 private:
  static constexpr std::size_t plenty = 20'000;

  void read_clocks() {
    watermark_ = calls_->watermark(task().host());
    if (by_arrival_) arrival_ = std::max(task().wall_time(), watermark_ != end_of_time ? watermark_ : 0);
  }

  const gale_time_host* calls_ = task().time_calls();
  bool by_arrival_;
  std::size_t waiting_before_;
  Millis watermark_ = 0;
  Millis arrival_ = 0;
};

}  // namespace detail

/// The fields for the stream `late`: all that any input has.
inline Names late_fields(const Context& context) {
  Names all;
  for (const Input& input : context.inputs()) {
    for (const std::string& field : input.fields) {
      if (std::ranges::find(all, field) == all.end()) all.push_back(field);
    }
  }
  return all;
}

class EventTime {
 public:
  explicit EventTime(const Context& context)
      : timers_(&detail::Stores::require<detail::EventTimers>(context, "",
                                                              "event_time(FIELD) or arrival_time()")),
        task_(context.task()),
        names_(context.facts()["time_fields"].texts()),
        late_(context.find_stream("late")) {
    const Values streams = context.facts()["streams"].items();
    const bool is_wanted = late_.index < streams.size() && streams[late_.index]["targets"].size > 0;
    for (const Input& input : context.inputs()) {
      const auto place_of = [&](const std::string& field) {
        return static_cast<std::uint32_t>(std::ranges::find(input.fields, field) - input.fields.begin());
      };
      if (!names_.empty()) places_.push_back(place_of(names_[places_.size()]));
      if (!is_wanted) continue;
      late_places_.emplace_back();
      for (const std::string& field : streams[late_.index]["fields"].texts())
        late_places_.back().push_back(place_of(field));
    }
  }

  /// The input's time. One that has none is rejected.
  [[nodiscard]] Millis of(const Tuple& in) const {
    if (places_.empty()) return timers_->arrival();
    const Value& time = in.values()[places_[in.input()]];
    if (!time.is(GALE_INT) || time.as.integer <= -farthest || time.as.integer >= farthest) [[unlikely]]
      refuse(in.input(), time);
    return time.as.integer;
  }

  [[nodiscard]] Millis watermark() const { return timers_->watermark(); }

  /// For an input that comes too late: it goes to the stream `late` if something subscribes to that, and
  /// else this throws, to make it a dead letter.
  void divert_late(const Tuple& in, const Output& out) const {
    if (late_places_.empty()) {
      throw Reject("late: its time " + std::to_string(of(in)) +
                   (watermark() == end_of_time
                        ? " came after the end of the input"
                        : " is " + std::to_string(watermark() - of(in)) + " ms behind the watermark") +
                   "; allow more lateness, or subscribe to the stream 'late'");
    }
    std::vector<Value> row;
    for (const std::uint32_t place : late_places_[in.input()])
      row.push_back(place < in.values().size() ? in.values()[place] : Value());
    out.to(late_).emit_values(row);
  }

  /// Setting one that the key has already does nothing.
  void set_timer(const HasKey auto& of, Millis time) { timers_->set(detail::key_in(*timers_, of), time); }
  void cancel_timer(const HasKey auto& of, Millis time) {
    timers_->cancel(detail::key_in(*timers_, of), time);
  }

  /// Says how far behind the watermark the times in what this bolt emits may be, so that the bolts after it
  /// wait for them. The largest that was given holds.
  void hold_back(Millis span) const { task_.time_calls()->hold_back(task_.host(), span); }

 private:
  /// It leaves room to add any duration.
  static constexpr Millis farthest = Millis{1} << 60U;

  [[noreturn, gnu::cold, gnu::noinline]] void refuse(std::uint32_t input, const Value& time) const {
    const std::string field = "the time field '" + names_[input] + "' ";
    if (time.is(GALE_INT)) throw Reject(field + "is out of range");
    if (time.is_null()) throw Reject(field + "is null");
    throw Reject(field + "has a " + time.type_name() +
                 ", not epoch milliseconds; give it the type `time` where it is read");
  }

  detail::EventTimers* timers_;
  Task task_;
  Names names_;  ///< By input; none for arrival time.
  std::vector<std::uint32_t> places_;
  Stream late_;
  std::vector<std::vector<std::uint32_t>> late_places_;  ///< By input; none if nothing subscribes.
};

inline Shape& Shape::event_time(const Names& fields, Duration lateness, Duration idle) {
  time_ =
      Data::map({{"fields", Data::list_of(fields)}, {"lateness", lateness.count()}, {"idle", idle.count()}});
  declare_state(std::make_shared<detail::TimersDeclaration<detail::EventTimers>>("event timers"));
  return *this;
}

inline Shape& Shape::arrival_time() { return event_time({}); }

}  // namespace gale
