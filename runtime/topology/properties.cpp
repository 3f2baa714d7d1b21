#include "topology/properties.hpp"

#include <absl/strings/str_split.h>

#include <boost/locale/encoding_utf.hpp>
#include <charconv>

#include "topology/yaml.hpp"

namespace gale::topology {
namespace {

constexpr std::string_view blanks = " \t\f";

void skip_blanks(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
}

bool is_continued(std::string_view text) {
  return (text.size() - (text.find_last_not_of('\\') + 1)) % 2 == 1;
}

/// Takes text up to the first of `ends` that is not escaped. A \u escape is one unit of UTF-16.
std::string take_unescaped(std::string_view& text, std::string_view ends, Line line,
                           Diagnostics& diagnostics) {
  using boost::locale::conv::utf_to_utf;
  std::string plain;
  std::u16string units;
  while (!text.empty() && ends.find(text.front()) == std::string_view::npos) {
    if (text.starts_with("\\u")) {
      const std::string_view digits = text.substr(2, 4);
      std::uint16_t unit = 0;
      if (std::from_chars(digits.begin(), digits.end(), unit, 16).ptr != digits.begin() + 4)
        diagnostics.fatal(line,
                          R"(\u must be followed by four hexadecimal digits; write \\ for a backslash)");
      units += static_cast<char16_t>(unit);
      text.remove_prefix(6);
      continue;
    }
    plain += utf_to_utf<char>(std::exchange(units, {}));
    const bool is_escape = text.size() > 1 && text.front() == '\\';
    const char next = text[is_escape ? 1 : 0];
    const std::size_t control = is_escape ? std::string_view("tnrf").find(next) : std::string_view::npos;
    plain += control != std::string_view::npos ? "\t\n\r\f"[control] : next;
    text.remove_prefix(is_escape ? 2 : 1);
  }
  return plain + utf_to_utf<char>(units);
}

}  // namespace

Parameters parse_properties(const std::string& file, std::string_view bytes) {
  Diagnostics diagnostics(file);
  if (bytes.starts_with("\uFEFF")) bytes.remove_prefix(3);
  const Names lines = absl::StrSplit(checked_text(bytes, diagnostics) + "\n", '\n');
  Parameters properties;
  std::string whole;
  for (Line line = 1; line <= lines.size(); ++line) {
    std::string_view text = lines[line - 1];
    skip_blanks(text);
    if (whole.empty() && (text.empty() || text.front() == '#' || text.front() == '!')) continue;
    whole += text;
    if (is_continued(text)) {
      whole.pop_back();
      continue;
    }
    text = whole;
    const std::string key = take_unescaped(text, " \t\f=:", line, diagnostics);
    skip_blanks(text);
    if (text.starts_with('=') || text.starts_with(':')) text.remove_prefix(1);
    skip_blanks(text);
    properties[key] = take_unescaped(text, "", line, diagnostics);
    whole.clear();
  }
  return properties;
}

}  // namespace gale::topology
