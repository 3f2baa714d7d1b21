#include "topology/substitution.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <vector>

#include "base/secrets.hpp"
#include "topology/node.hpp"
#include "topology/spelling.hpp"

namespace gale::topology {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr std::string_view environment_prefix = "ENV-";
constexpr std::string_view secret_prefix = "secret:";

/// The stand-ins are the noncharacters from U+FDD0 on, which Unicode sets aside for such use.
constexpr std::string_view punctuation = "{}[],:#?";
std::string stand_in(std::size_t index) { return {'\xEF', '\xB7', static_cast<char>(0x90 + index)}; }

std::string unshield(const std::string& text) {
  if (text.find('\xEF') == nowhere) return text;
  std::vector<std::pair<std::string, std::string>> originals;
  originals.reserve(punctuation.size());
  for (std::size_t i = 0; i < punctuation.size(); ++i)
    originals.emplace_back(stand_in(i), punctuation.substr(i, 1));
  return absl::StrReplaceAll(text, originals);
}

/// The brace that closes the "${" at `start`, or else the end of that line.
std::size_t reference_end(std::string_view text, std::size_t start) {
  std::size_t open = 0;
  std::size_t at = start;
  for (; at < text.size() && text[at] != '\n'; ++at) {
    if (text[at] == '{') ++open;
    if (text[at] == '}' && --open == 0) break;
  }
  return at;
}

bool closed_at(std::string_view text, std::size_t end) { return end < text.size() && text[end] == '}'; }

bool is_reference_name(std::string_view name) {
  return !name.empty() && name.front() != '.' && std::ranges::all_of(name, [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '-' || c == '.';
  });
}

/// Flux puts a property into the YAML as text, where quotes around it are no part of it.
std::string unquoted(const std::string& text) {
  const bool is_quoted =
      (text.starts_with('"') || text.starts_with('\'')) && text.find(text.front(), 1) == text.size() - 1;
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

}  // namespace

std::string shield_references(std::string_view yaml) {
  std::string shielded;
  for (std::size_t start = yaml.find("${"); start != nowhere; start = yaml.find("${")) {
    // A name that runs into a quote or a comma is no reference, and the next brace is not its own.
    const std::size_t name_end = yaml.find_first_of("}:{\"',\n", start + 2);
    const bool named = name_end != nowhere && (yaml[name_end] == '}' || yaml[name_end] == ':');
    const std::size_t end = named ? reference_end(yaml, start) : start + 1;
    const std::string_view reference = yaml.substr(start, end + 1 - start);
    const bool hidden = closed_at(yaml, end);
    shielded += yaml.substr(0, start);
    for (const char c : reference) {
      const std::size_t index = hidden ? punctuation.find(c) : nowhere;
      shielded += index == nowhere ? std::string{c} : stand_in(index);
    }
    yaml.remove_prefix(start + reference.size());
  }
  return shielded += yaml;
}

std::optional<std::size_t> find_invalid_utf8(std::string_view text) {
  namespace utf = boost::locale::utf;
  for (const auto* at = text.begin(); at != text.end();) {
    const std::size_t offset = at - text.begin();
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(at, text.end()))) return offset;
  }
  return std::nullopt;
}

std::optional<std::string> Substitution::apply(const std::string& scalar, Line line) {
  const std::size_t errors = diagnostics_.error_count();
  std::string text;
  if (scalar.find('\0') != nowhere) {
    diagnostics_.error(line, "a value cannot hold a NUL character");
  } else if (find_invalid_utf8(scalar)) {
    diagnostics_.error(line, "a value is not valid UTF-8");
  } else {
    text = expand(unshield(scalar), line, 0);
  }
  return diagnostics_.error_count() == errors ? std::optional(std::move(text)) : std::nullopt;
}

std::string Substitution::expand(std::string_view text, Line line, std::uint32_t depth) {
  if (depth > GALE_MAX_NESTING) {
    diagnostics_.fatal(line, "defaults are nested deeper than the nesting limit of {}", GALE_MAX_NESTING);
  }
  std::string expanded;
  for (std::size_t start = text.find("${"); start != nowhere; start = text.find("${")) {
    expanded += text.substr(0, start);
    if (start > 0 && text[start - 1] == '$') {
      expanded += '{';
      text.remove_prefix(start + 2);
      continue;
    }
    const std::size_t end = reference_end(text, start);
    if (!closed_at(text, end)) {
      diagnostics_.error(line, "a '${{' is never closed; write '$${{' to keep it as text");
      return {};
    }
    expanded += resolve(text.substr(start + 2, end - start - 2), line, depth);
    text.remove_prefix(end + 1);
  }
  return expanded += text;
}

std::string Substitution::resolve(std::string_view reference, Line line, std::uint32_t depth) {
  const std::size_t separator = reference.find(":-");
  if (separator == nowhere && reference.starts_with(secret_prefix)) {
    const std::string_view secret = reference.substr(secret_prefix.size());
    if (is_reference_name(secret)) return secret_reference(secret);
    diagnostics_.error(line, "a secret's name is a plain file name, of letters, digits, '_', '-' and '.'");
    return {};
  }
  if (const std::size_t bracket = reference.find('[');
      separator == nowhere && bracket != nowhere && reference.ends_with(']'))
    return resolve_item(std::string(reference.substr(0, bracket)),
                        reference.substr(bracket + 1, reference.size() - bracket - 2), line, depth);
  const std::string name(reference.substr(0, separator));
  if (!is_reference_name(name)) {
    diagnostics_.error(line,
                       "a reference is ${{name}}, ${{name:-default}}, ${{ENV-NAME}} or ${{secret:NAME}}; "
                       "write '$${{' to keep it as text");
    return {};
  }
  const bool from_environment = name.starts_with(environment_prefix);
  const std::optional<std::string> value = look_up(name, line);
  // As in a shell, an empty variable takes the default; an empty --set is meant.
  if (separator != nowhere && (!value || (from_environment && value->empty()))) {
    return expand(reference.substr(separator + 2), line, depth + 1);
  }
  if (value) return *value;
  if (from_environment) {
    diagnostics_.error(line, "${{{}}} has no value: the environment variable {} is not set", name,
                       name.substr(environment_prefix.size()));
  } else {
    diagnostics_.error(line, "${{{0}}} has no value; pass --set {0}=VALUE", name);
  }
  return {};
}

// Flux's way to name one item of a value such as ["a", "b"].
std::string Substitution::resolve_item(const std::string& name, std::string_view index, Line line,
                                       std::uint32_t depth) {
  const std::size_t errors = diagnostics_.error_count();
  const std::string list(absl::StripAsciiWhitespace(resolve(name, line, depth)));
  if (diagnostics_.error_count() > errors) return {};
  const bool is_list = list.starts_with('[') && list.ends_with(']');
  const Names items =
      is_list ? Names(absl::StrSplit(list.substr(1, list.size() - 2), ',', absl::SkipWhitespace())) : Names();
  std::size_t place = 0;
  if (!absl::SimpleAtoi(std::string(index), &place) || place >= items.size()) {
    diagnostics_.error(line, R"(${{{}}} is no list such as ["a", "b"] with an item {})", name, quote(index));
    return {};
  }
  return unquoted(std::string(absl::StripAsciiWhitespace(items[place])));
}

std::optional<std::string> Substitution::look_up(const std::string& name, Line line) {
  std::optional<std::string> value;
  if (name.starts_with(environment_prefix)) {
    value = environment_(name.substr(environment_prefix.size()));
  } else {
    named_.insert(name);
    if (properties_.contains(name)) value = unquoted(properties_.at(name));
    if (parameters_.contains(name)) value = parameters_.at(name);
  }
  if (!value) return std::nullopt;
  inserted_bytes_ += value->size();
  if (inserted_bytes_ > max_expanded_bytes) {
    diagnostics_.fatal(line, "substitution expands the file past the limit of {} MiB",
                       max_expanded_bytes >> 20U);
  }
  if (value->find('\0') != nowhere || find_invalid_utf8(*value)) {
    diagnostics_.error(line, "the value of ${{{}}} is not UTF-8 text", name);
  }
  return value;
}

void Substitution::report_unused() const {
  Names unset;
  for (const std::string& name : named_) {
    if (!parameters_.contains(name)) unset.push_back(name);
  }
  for (const auto& [name, value] : parameters_) {
    if (named_.contains(name)) continue;
    if (const auto meant = nearest(name, unset)) {
      diagnostics_.error(command_line, "--set {}: the file has no such parameter; did you mean {}?", name,
                         quote(*meant));
    } else {
      diagnostics_.note(command_line, "--set {} has no effect; the file's parameters: {}", name,
                        listed({named_.begin(), named_.end()}));
    }
  }
}

}  // namespace gale::topology
