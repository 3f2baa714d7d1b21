// The window workload: ad events, of which the views are counted by campaign and 10 s of event time.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <random>

#include "meter.hpp"

namespace bench {

inline constexpr std::int64_t ads = 1000;

/// Replays 30,000 random events, a third of them views. Event time gains 1 ms for each 1,000.
class AdEvents : public gale::Spout {
 public:
  static void describe(gale::Description& d) {
    d.output({"user", "page", "ad", "time", "ad_type", "event_type"});
    Meter::describe(d);
  }
  explicit AdEvents(const gale::Context& c) : meter_(c), events_(views_.size() * Meter::tick_size) {
    std::mt19937_64 random(c.task_index());
    const auto draw = [&] { return static_cast<std::int64_t>(random()); };
    for (std::size_t i = 0; i < events_.size(); ++i) {
      events_[i] = {draw(), draw(), static_cast<std::int32_t>(random() % ads),
                    static_cast<std::uint8_t>(i % ad_types.size()),
                    static_cast<std::uint8_t>(i % event_types.size())};
    }
    std::ranges::shuffle(events_, random);
    for (std::size_t i = 0; i < events_.size(); ++i)
      views_[i / Meter::tick_size] += event_types[events_[i].event_type] == "view" ? 1 : 0;
  }

  [[nodiscard]] gale::Data position() const { return meter_.tick(); }

  gale::Next next(gale::SpoutOutput& out) {
    const std::size_t part = meter_.tick() % views_.size();
    const gale::Millis time = meter_.tick() * Meter::tick_size / 1000;
    for (const Event& event : std::span(events_).subspan(part * Meter::tick_size, Meter::tick_size))
      out.emit(event.user, event.page, event.ad, time, ad_types[event.ad_type],
               event_types[event.event_type]);
    return meter_.end_tick(Meter::tick_size, views_[part], out);
  }

 private:
  struct Event {
    std::int64_t user;
    std::int64_t page;
    std::int32_t ad;
    std::uint8_t ad_type;
    std::uint8_t event_type;
  };

  static constexpr std::array<std::string_view, 5> ad_types{"banner", "modal", "sponsored-search", "mail",
                                                            "mobile"};
  static constexpr std::array<std::string_view, 3> event_types{"view", "click", "purchase"};

  Meter meter_;
  std::array<std::int64_t, 120> views_{};  ///< In each tick's events.
  std::vector<Event> events_;
};

class Views : public gale::Bolt {
 public:
  static void describe(gale::Description& d) { d.input("event_type").passes("time"); }
  static void plan(const gale::Context& c, gale::Shape& shape) {
    for (const gale::Input& input : c.inputs()) shape.output(input.fields);
  }
  explicit Views(const gale::Context& c) : type_(c.field("event_type")) {}

  void execute(const gale::Tuple& in, gale::Output& out) {
    if (in.text(type_) == "view") out.emit_values(in.values());
  }

 private:
  gale::Field type_;
};

class Campaigns : public gale::Bolt {
 public:
  static void describe(gale::Description& d) {
    d.input("ad").input("time").passes("time").output({"campaign", "time"});
  }
  explicit Campaigns(const gale::Context& c) : ad_(c.field("ad")), time_(c.field("time")) {
    for (std::int64_t ad = 0; ad < ads; ++ad) campaigns_[ad] = ad / 10;
  }

  void execute(const gale::Tuple& in, gale::Output& out) {
    out.emit(campaigns_.at(in.integer(ad_)), in[time_]);
  }

 private:
  gale::Field ad_;
  gale::Field time_;
  absl::flat_hash_map<std::int64_t, std::int64_t> campaigns_;
};

class WindowCounts : public gale::Bolt {
 public:
  static void describe(gale::Description& d) {
    d.key({"campaign"}).event_time({"time"}, gale::Duration(0)).output({"campaign", "end", "count"});
    d.slotted_state<std::int64_t>("counts");
  }
  explicit WindowCounts(const gale::Context& c) : time_(c), counts_(c, "counts") {}

  void execute(const gale::Tuple& in, gale::Output& out) {
    const gale::Millis end = (time_.of(in) / size + 1) * size;
    if (end <= time_.watermark()) {
      time_.divert_late(in, out);
    } else if (counts_.at(in, end)++ == 0) {
      time_.set_timer(in, end);
    }
  }

  void event_timer(const gale::Key& key, gale::Millis end, gale::Output& out) {
    out.emit(key[0], end, *counts_.find(key, end));
    counts_.erase(key, end);
  }

 private:
  static constexpr gale::Millis size = 10'000;

  gale::EventTime time_;
  gale::Slotted<std::int64_t> counts_;
};

}  // namespace bench
