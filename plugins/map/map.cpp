// `map`: filters, computes and reshapes with Lua.
#include <gale/kit/input_row.hpp>
#include <gale/plugin.hpp>

#include "lua/program.hpp"
#include "options.hpp"

namespace gale::map {
namespace {

bool mentions(const std::string& code, const std::string& name) {
  const auto is_within_name = [&](std::size_t at) {
    return at < code.size() && (std::isalnum(static_cast<unsigned char>(code[at])) != 0 || code[at] == '_');
  };
  for (std::size_t at = code.find(name); at != std::string::npos; at = code.find(name, at + 1)) {
    if (!is_within_name(at - 1) && !is_within_name(at + name.size())) return true;
  }
  return false;
}

class Map : public Bolt {
 public:
  static void describe(Description& d) {
    d.summary("Filters tuples and computes fields with Lua expressions, or emits what a Lua script says.");
    declare_options(d);
  }
  static void plan(const Context& c, Shape& shape) {
    for (const lua::Script::Stream& stream : Map(c, Planning()).outputs_)
      shape.stream(stream.name, stream.fields);
    if (c.has("script")) return;
    // A filter on a time is there to keep a wild one from moving any watermark.
    const std::string where = c.has("where") ? c.option<std::string>("where") : "";
    const auto set = c.option<Data>("set");
    for (const std::string& field : late_fields(c)) {
      if (set[field].is_null() && !mentions(where, field)) shape.passes(field);
    }
  }

  explicit Map(const Context& c) : Map(c, Planning()) {
    for (const lua::Script::Stream& stream : outputs_) streams_.push_back(c.stream(stream.name));
  }

  void execute(const Tuple& in, Output& out) {
    const Values input = input_.of(in);
    if (script_) {
      for (const auto& [stream, values] : script_->run(input)) out.to(streams_[stream]).emit_values(values);
      return;
    }
    const std::optional<Values> results = expressions_->evaluate(input);
    if (!results) {
      out.to(streams_.back()).emit_values(input);
      return;
    }
    for (std::size_t i = 0; i < row_.size(); ++i) {
      const auto [is_result, index] = origins_[i];
      row_[i] = is_result ? (*results)[index] : input[index];
    }
    out.emit_values(row_);
  }

 private:
  struct Planning {};
  struct Origin {
    bool is_result;
    std::size_t index;
  };

  Map(const Context& c, Planning /*unused*/) : input_(c) {
    check_options(c);
    if (c.has("script")) {
      outputs_ = kit::declared_streams(c);
      script_.emplace(input_.fields(), lua::Source{"`script`", c.option<std::string>("script")}, outputs_,
                      limits_of(c));
      return;
    }
    std::optional<lua::Source> condition;
    if (c.has("where")) condition = {"`where`", c.option<std::string>("where")};
    const std::vector<lua::Source> assignments = assignments_of(c);
    expressions_.emplace(input_.fields(), condition, assignments, limits_of(c));
    outputs_.push_back({"default", output_fields(c, input_.fields(), assignments)});
    for (const std::string& field : outputs_.front().fields) {
      const auto assigned = std::ranges::find(assignments, field, &lua::Source::name);
      const bool is_result = assigned != assignments.end();
      const auto index = is_result ? assigned - assignments.begin()
                                   : std::ranges::find(input_.fields(), field) - input_.fields().begin();
      origins_.push_back({is_result, static_cast<std::size_t>(index)});
    }
    row_.resize(origins_.size());
    if (condition) outputs_.push_back({"else", input_.fields()});
  }

  kit::InputRow input_;
  std::vector<lua::Script::Stream> outputs_;
  std::vector<Stream> streams_;  // one for each output
  std::optional<lua::Script> script_;
  std::optional<lua::Expressions> expressions_;
  std::vector<Origin> origins_;
  std::vector<Value> row_;
};

}  // namespace
}  // namespace gale::map

GALE_PLUGIN(gale::bolt<gale::map::Map>("map"))
