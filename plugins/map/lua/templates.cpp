#include "templates.hpp"

#include <absl/strings/ascii.h>

#include <gale/kit/json.hpp>

namespace gale::lua {
namespace {

/// Where the "}}" is that ends the expression at the start of the text. Its strings and tables may have
/// braces.
std::size_t end_of_expression(std::string_view text) {
  char quote = 0;
  int open = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (quote != 0 && text[at] == '\\')
      ++at;
    else if (quote != 0)
      quote = text[at] == quote ? '\0' : quote;
    else if (text[at] == '"' || text[at] == '\'')
      quote = text[at];
    else if (open == 0 && text.substr(at).starts_with("}}"))
      return at;
    else
      open += static_cast<int>(text[at] == '{') - static_cast<int>(text[at] == '}');
  }
  return std::string_view::npos;
}

}  // namespace

void append_plain(std::string& out, Value value) {
  if (value.is_null()) throw Reject("it is null; add a default, as in {{ name or '' }}");
  if (value.is(GALE_STRING) || value.is(GALE_BYTES))
    out += value.bytes();
  else
    kit::append_json(out, value);
}

Template Templates::parse(const std::string& label, std::string_view text) {
  Template parsed;
  for (std::size_t start = text.find("{{"); start != std::string_view::npos; start = text.find("{{")) {
    parsed.text += text.substr(0, start);
    text.remove_prefix(start + 2);
    const std::size_t end = end_of_expression(text);
    if (end == std::string_view::npos)
      throw std::invalid_argument(label + ": a {{ is never closed; {{ '{{' }} keeps it as text");
    const std::string code(absl::StripAsciiWhitespace(std::string(text.substr(0, end))));
    parsed.gaps.push_back({parsed.text.size(), sources_.size()});
    sources_.push_back({label, code});
    sources_.back().label.append(", {{ ").append(code).append(" }}");
    text.remove_prefix(end + 2);
  }
  parsed.text += text;
  return parsed;
}

void Templates::append(std::string& out, const Template& which) const {
  std::size_t written = 0;
  for (const Template::Gap& gap : which.gaps) {
    out.append(which.text, written, gap.at - written);
    written = gap.at;
    try {
      gap.escape(out, results_[gap.expression]);
    } catch (const Reject& problem) {
      throw Reject(sources_[gap.expression].label + ": " + problem.what());
    }
  }
  out.append(which.text, written);
}

}  // namespace gale::lua
