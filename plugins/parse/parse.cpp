// `parse`: the fields that a text holds.
#include <gale/kit/utf8.hpp>
#include <gale/plugin.hpp>

#include "parser.hpp"

namespace gale::parse {
namespace {

std::optional<char> separator_of(const Context& c) {
  if (!c.has("separator")) return {};
  const auto given = c.option<std::string>("separator");
  if (given == "\\t") return '\t';
  if (given.size() == 1 && given.find_first_of("\"\r\n ") == std::string::npos) return given.front();
  throw std::invalid_argument(
      R"(`separator` must be one ASCII character, such as ";" or "\t", and no space)");
}

std::unique_ptr<Parser> parser_for(const Context& c) {
  const std::string name = c.has("format")    ? c.option<std::string>("format")
                           : c.has("pattern") ? "regex"
                                              : "json";
  for (const auto& [option, owner] :
       {std::pair{"pattern", "regex"}, {"separator", "csv"}, {"header", "csv"}}) {
    if (c.has(option) && name != owner)
      throw std::invalid_argument("`" + std::string(option) + "` is only for `format: " + owner + "`");
  }
  const auto format = kit::RecordFormat::of(c, kit::Syntax::jsonl);
  if (name == "json") return json_parser(format);
  if (name == "nginx") return nginx_parser(format);
  if (name == "csv") return csv_parser(format, separator_of(c), !c.has("header") || c.option<bool>("header"));
  if (!c.has("pattern")) throw std::invalid_argument("`format: regex` needs `pattern`");
  return regex_parser(format, c.option<std::string>("pattern"));
}

/// Without what a file or a message puts around a record.
std::string_view record_in(const Value& value) {
  if (!value.is(GALE_STRING) && !value.is(GALE_BYTES))
    throw Reject(std::string("expected text to parse, found ") + value.type_name());
  std::string_view text = value.bytes();
  if (value.is(GALE_BYTES) && !kit::is_utf8(text)) throw Reject("the bytes to parse are not UTF-8");
  if (text.starts_with(kit::byte_order_mark)) text.remove_prefix(kit::byte_order_mark.size());
  while (text.ends_with('\n') || text.ends_with('\r')) text.remove_suffix(1);
  return text;
}

class Parse : public Bolt {
 public:
  static void describe(Description& d) {
    d.summary("Reads the fields of a text: JSON, a CSV row, a regular expression's groups or an access log.");
    d.optional<std::string>("field", "The field that holds the text. Default: the first.");
    d.optional<std::string>("format",
                            "How the text is written. Default: json, or regex if there is a `pattern`.")
        .choices({"json", "csv", "regex", "nginx"});
    d.optional<std::string>("pattern", "For regex: an RE2 expression, with a group for each field.");
    kit::RecordFormat::describe_fields(d, "the JSON value in `value`, the named groups, or all of nginx's");
    d.optional<std::string>("separator",
                            "For csv. Default: the comma, semicolon, tab or bar that fits the row.");
    d.optional<bool>("header", "For csv: skip a row that spells the names of `fields`. Default: true.");
    d.option<Names>("keep", {}, "Input fields to emit after the parsed ones.");
  }
  static void plan(const Context& c, Shape& shape) {
    if (c.has("field")) shape.input(c.option<std::string>("field"));
    Names fields = parser_for(c)->fields();
    for (const std::string& kept : c.option<Names>("keep")) {
      if (std::ranges::count(fields, kept) > 0)
        throw std::invalid_argument("`keep` names '" + kept + "', which is already a field of the output");
      shape.input(kept);
      fields.push_back(kept);
    }
    shape.output(fields);
  }

  explicit Parse(const Context& c)
      : text_(c.has("field") ? c.field(c.option<std::string>("field")) : c.first_field()),
        parser_(parser_for(c)) {
    for (const std::string& name : c.option<Names>("keep")) kept_.push_back(c.field(name));
  }

  void execute(const Tuple& in, Output& out) {
    const std::string_view text = record_in(in[text_]);
    if (std::ranges::all_of(text, [](char c) { return c == ' ' || c == '\t'; })) return;
    const Values parsed = parser_->parse(text);
    if (parsed.empty()) return;
    if (kept_.empty()) {
      out.emit_values(parsed);
      return;
    }
    row_.assign(parsed.begin(), parsed.end());
    for (const Field& field : kept_) row_.push_back(in[field]);
    out.emit_values(row_);
  }

 private:
  Field text_;
  std::unique_ptr<Parser> parser_;
  std::vector<Field> kept_;
  std::vector<Value> row_;
};

}  // namespace
}  // namespace gale::parse

GALE_PLUGIN(gale::bolt<gale::parse::Parse>("parse"))
