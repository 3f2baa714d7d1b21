#include "topology/yaml.hpp"

#include <absl/strings/str_replace.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/node/node.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <sstream>

#include "topology/tree_builder.hpp"

namespace gale::topology {
namespace {

Line line_at(std::string_view text, std::size_t offset) {
  return static_cast<Line>(std::ranges::count(text.substr(0, offset), '\n') + 1);
}

bool ends_inside_quotes(const YAML::Exception& error) { return error.msg == YAML::ErrorMsg::EOF_IN_SCALAR; }

/// For a text that ends inside quotes: where they open.
std::size_t opening_quote(const std::string& text) {
  char mark = '"';
  try {
    std::istringstream closed(text + mark);
    YAML::Parser parser(closed);
    std::ostream discarded(nullptr);
    parser.PrintTokens(discarded);
  } catch (const YAML::Exception& error) {
    if (ends_inside_quotes(error)) mark = '\'';
  }
  return absl::StrReplaceAll(text, {{"\\\"", "  "}, {"''", "  "}}).rfind(mark);
}

/// yaml-cpp's words for the commonest slips do not say what to do. `so_far` ends with the
/// faulty line.
std::string_view advice(const std::string& message, std::string_view so_far) {
  namespace messages = YAML::ErrorMsg;
  const std::string_view line = so_far.substr(so_far.rfind('\n') + 1);
  if (line.substr(0, line.find_first_not_of(" \t")).find('\t') != std::string_view::npos) {
    return "; indent with spaces, not tabs";
  }
  if (so_far.find("\u00A0") != std::string_view::npos)
    return "; replace the no-break spaces up to here with spaces";
  if (line.starts_with("```")) return "; remove the Markdown fence";
  if (message == messages::END_OF_MAP_FLOW || message == messages::END_OF_SEQ_FLOW ||
      message == messages::FLOW_END) {
    return "; check the brackets and commas up to here, and quote values that hold any of , ? [ ] { }";
  }
  if (message == messages::END_OF_MAP || message == messages::END_OF_SEQ || message == messages::MAP_VALUE) {
    return "; check the indentation and the quotes up to here, and quote values that hold ': '";
  }
  if (message == messages::UNKNOWN_ANCHOR || message == messages::ALIAS_NOT_FOUND) {
    return "; put a value that starts with '*' in quotes";
  }
  return "";
}

[[noreturn]] void report_syntax(const YAML::Exception& error, const std::string& text,
                                Diagnostics& diagnostics) {
  if (ends_inside_quotes(error)) {
    diagnostics.fatal(diagnostics.in_last_file(line_at(text, opening_quote(text))),
                      "bad YAML: a quote opens here and is never closed");
  }
  // A fault found at the very end is put on the last line that has text.
  const Line last = line_at(text, text.find_last_not_of(" \t\n#"));
  const Line line = std::min<Line>(std::max(error.mark.line, 0) + 1, last);
  std::size_t end = text.find('\n');
  for (Line i = 1; i < line; ++i) end = text.find('\n', end + 1);
  diagnostics.fatal(diagnostics.in_last_file(line), "bad YAML: {}{}", error.msg,
                    advice(error.msg, std::string_view(text).substr(0, end)));
}

}  // namespace

std::string checked_text(std::string_view bytes, Diagnostics& diagnostics) {
  if (bytes.size() > max_file_bytes) {
    diagnostics.fatal(diagnostics.in_last_file(1),
                      "the file is larger than the limit of {} MiB for a topology file",
                      max_file_bytes >> 20U);
  }
  std::string text = absl::StrReplaceAll({bytes.data(), bytes.size()}, {{"\r\n", "\n"}, {"\r", "\n"}});
  if (const auto offset = find_invalid_utf8(text)) {
    diagnostics.fatal(diagnostics.in_last_file(line_at(text, *offset)),
                      "the file is not valid UTF-8; save it in that encoding");
  }
  // yaml-cpp would take NUL as a sign of UTF-16, and 0x04 as the end of the file.
  const auto control =
      std::ranges::find_if(text, [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; });
  if (control != text.end()) {
    diagnostics.fatal(diagnostics.in_last_file(line_at(text, control - text.begin())),
                      "the file holds the control character {:#04x}; it must be UTF-8 text", int{*control});
  }
  return text;
}

Node parse_yaml(std::string_view bytes, Substitution& substitution, Diagnostics& diagnostics) {
  // yaml-cpp misses an unclosed quote if only white space follows the last line break. So the text
  // ends in a comment.
  std::string text = shield_references(checked_text(bytes, diagnostics));
  text += text.ends_with('\n') ? "#" : "\n#";
  TreeBuilder builder(substitution, diagnostics);
  try {
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    report_syntax(error, text, diagnostics);
  }
  return builder.root();
}

}  // namespace gale::topology
