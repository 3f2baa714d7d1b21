// `count`: running totals by key.
#include <gale/plugin.hpp>
#include <stdexcept>

namespace gale::count {
namespace {

Names key_of(const Context& c) {
  if (c.has("key")) return c.option<Names>("key");
  const std::vector<Input> inputs = c.inputs();
  return inputs.empty() ? Names() : inputs.front().fields;
}

class Count : public Bolt {
 public:
  static void describe(Description& d) {
    d.summary("Counts tuples by key, and emits the totals that changed at each checkpoint and at the end.");
    d.optional<Names>("key", "The fields to count by. Default: all the input's fields.");
    d.state<std::int64_t>("totals");
  }
  static void plan(const Context& c, Shape& shape) {
    Names fields = key_of(c);
    if (std::ranges::find(fields, "count") != fields.end()) {
      throw std::invalid_argument(
          "the key has a field named 'count', which is the name of the total; set 'key' without it");
    }
    if (fields.empty() && c.task_count() > 1 && !c.inputs().empty()) {
      throw std::invalid_argument("with no key there is one total, which cannot be shared among tasks");
    }
    for (const std::string& field : fields) shape.input(field);
    shape.key(fields);
    fields.emplace_back("count");
    shape.output(fields);
  }

  explicit Count(const Context& c) : totals_(c, "totals") {}

  void execute(const Tuple& in, Output& /*out*/) { ++totals_[in]; }

  void checkpoint(Output& out) {
    totals_.for_each_changed([&](const Key& key, std::int64_t total) {
      row_.clear();
      key.append_to(row_);
      row_.emplace_back(total);
      out.emit_values(row_);
    });
  }

 private:
  Keyed<std::int64_t> totals_;
  std::vector<Value> row_;
};

}  // namespace
}  // namespace gale::count

GALE_PLUGIN(gale::bolt<gale::count::Count>("count"))
