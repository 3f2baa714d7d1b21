// `window`: aggregates by key over tumbling, sliding, session and count windows.
#include <gale/kit/time_options.hpp>
#include <gale/plugin.hpp>

#include "windows.hpp"

namespace gale::window {
namespace {

class Window : public Bolt {
 public:
  static void describe(Description& d) {
    d.summary("Aggregates tuples by key, over tumbling, sliding, session or count windows.");
    Options::describe(d);
  }

  static void plan(const Context& c, Shape& shape) {
    const Options options(c);
    for (const Aggregate& aggregate : options.aggregates) {
      if (!aggregate.field.empty()) shape.input(aggregate.field);
    }
    shape.key(options.key).output(options.output_fields());
    if (options.key.empty() || options.top) shape.needs_one_task();
    kit::declare_time(c, options.time, shape);
    kind_of(options).declare(options, shape);
  }

  explicit Window(const Context& c) : parts_(c), windows_(kind_of(parts_.options).make(c, parts_)) {}

  void execute(const Tuple& in, Output& out) { windows_->add(in, out); }
  void event_timer(const Key& key, Millis time, Output& out) { windows_->fire(key, time, out); }
  void checkpoint(Output& out) { parts_.results.close_window(out); }
  void finish(Output& out) { windows_->finish(out); }

 private:
  struct Family {
    void (*declare)(const Options&, Shape&);
    std::unique_ptr<Windows> (*make)(const Context&, Parts&);
  };

  static Family kind_of(const Options& options) {
    if (options.kind == Options::Kind::time) return {declare_time_windows, time_windows};
    if (options.kind == Options::Kind::count) return {declare_count_windows, count_windows};
    return {declare_sessions, sessions};
  }

  Parts parts_;
  std::unique_ptr<Windows> windows_;
};

}  // namespace
}  // namespace gale::window

GALE_PLUGIN(gale::bolt<gale::window::Window>("window"))
