#include "request.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>

#include <gale/kit/json.hpp>
#include <gale/kit/url.hpp>

namespace gale::http {
namespace {

std::string plain(Value value) {
  std::string text;
  lua::append_plain(text, value);
  return text;
}

bool is_token(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
  });
}

bool has_control(std::string_view text) {
  return std::ranges::any_of(text, [](char c) { return absl::ascii_iscntrl(c) && c != '\t'; });
}

void in_url(std::string& out, Value value) { kit::append_percent_encoded(out, plain(value)); }

// Servers take a name of dots for a way up, however it is encoded.
void in_path(std::string& out, Value value) {
  in_url(out, value);
  if (out.ends_with("/.") || out.ends_with("/..")) throw Reject("a name of dots would lead to another path");
}

void in_header(std::string& out, Value value) {
  const std::string text = plain(value);
  if (has_control(text)) throw Reject("a header cannot hold a line break or another control character");
  out += text;
}

void in_json_string(std::string& out, Value value) {
  std::string quoted;
  kit::append_json(quoted, plain(value));
  out.append(quoted, 1, quoted.size() - 2);
}

void in_markup(std::string& out, Value value) {
  out += absl::StrReplaceAll(
      plain(value), {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

/// Between quotes a gap is part of a string, and elsewhere a whole value.
void escape_for_json(lua::Template& body) {
  bool is_in_string = false;
  std::size_t at = 0;
  for (lua::Template::Gap& gap : body.gaps) {
    for (; at < gap.at; at += body.text[at] == '\\' ? 2 : 1)
      is_in_string = is_in_string != (body.text[at] == '"');
    if (at > gap.at) throw std::invalid_argument("`body` has a backslash right before a {{");
    gap.escape = is_in_string ? in_json_string : kit::append_json;
  }
}

}  // namespace

RequestMaker::RequestMaker(const Context& context, const Names& fields)
    : fields_(fields),
      method_(context.has("method") ? absl::AsciiStrToUpper(context.option<std::string>("method"))
              : context.has("body") ? "POST"
                                    : "GET"),
      sends_input_(!context.has("body") && (method_ == "POST" || method_ == "PUT" || method_ == "PATCH")) {
  if (!is_token(method_)) throw std::invalid_argument("`method` must be a word such as GET or POST");
  read_url(context);
  read_body(context, read_headers(context));
  templates_.compile(fields);
}

void RequestMaker::read_url(const Context& context) {
  url_ = templates_.parse("`url`", context.option<std::string>("url"));
  const std::size_t query = url_.text.find('?');
  for (lua::Template::Gap& gap : url_.gaps) gap.escape = gap.at <= query ? in_path : in_url;
  if (kit::awaits_secret(url_.text)) return;
  const std::size_t after_host = url_.text.find_first_of("/?", url_.text.find("//") + 2);
  if (!url_.gaps.empty() && url_.gaps.front().at <= after_host)
    throw std::invalid_argument(
        "`url` may have {{ }} only in its path and query, so that no tuple chooses the server");
  const kit::Url url = kit::Url::parse(url_.text);
  if (url.scheme != "http" && url.scheme != "https")
    throw std::invalid_argument("`url` must start with https:// or http://");
  if (url.scheme == "http" && context.has("tls"))
    throw std::invalid_argument("`tls` is set, but `url` starts with http://");
  server_ = url.server();
}

std::string RequestMaker::read_headers(const Context& context) {
  constexpr const char* expected = "`headers` must map each name to one line of text";
  const auto headers = context.option<Data>("headers");
  if (headers.is_null()) return "";
  if (!headers.is(GALE_MAP)) throw std::invalid_argument(expected);
  std::string content_type;
  for (std::size_t i = 0; i < headers.items().size(); i += 2) {
    const std::string name(headers.items()[i].text());
    const Value value = headers.items()[i + 1];
    if (!is_token(name) || value.is_null() || value.is(GALE_MAP) || value.is(GALE_LIST) ||
        has_control(plain(value)))
      throw std::invalid_argument(expected);
    lua::Template& header = headers_.emplace_back(name, templates_.parse("`headers`", plain(value))).second;
    for (lua::Template::Gap& gap : header.gaps) gap.escape = in_header;
    if (absl::EqualsIgnoreCase(name, "Content-Type")) content_type = absl::AsciiStrToLower(header.text);
  }
  return content_type;
}

void RequestMaker::read_body(const Context& context, const std::string& content_type) {
  const auto body = context.option<Data>("body");
  if (body.is_null() && !sends_input_) return;
  if (!sends_input_) body_ = body.is(GALE_STRING) ? templates_.parse("`body`", body.text()) : lua::Template{};
  if (!sends_input_ && !body.is(GALE_STRING)) add_json(body);
  const std::string start(body_ ? absl::StripLeadingAsciiWhitespace(body_->text) : "");
  const bool looks_like_json = !body.is(GALE_STRING) || start.starts_with('{') || start.starts_with('[');
  const std::string type = !content_type.empty() ? content_type
                           : looks_like_json     ? "application/json"
                                                 : "text/plain; charset=utf-8";
  if (content_type.empty()) headers_.emplace_back("Content-Type", lua::Template{type});
  if (sends_input_) return;
  if (!body.is(GALE_STRING) || absl::StrContains(type, "json")) {
    escape_for_json(*body_);
    return;
  }
  const bool is_markup = absl::StrContains(type, "xml") || absl::StrContains(type, "html");
  for (lua::Template::Gap& gap : body_->gaps)
    gap.escape = absl::StrContains(type, "urlencoded") ? in_url : is_markup ? in_markup : lua::append_plain;
}

// A string that is nothing but one gap has no quotes, and so keeps its value's type.
void RequestMaker::add_json_string(std::string_view written_as) {
  std::string& text = body_->text;
  const lua::Template part = templates_.parse("`body`", written_as);
  const char* const quote = part.text.empty() && part.gaps.size() == 1 ? "" : "\"";
  text += quote;
  std::size_t written = 0;
  for (const lua::Template::Gap& gap : part.gaps) {
    in_json_string(text, part.text.substr(written, gap.at - written));
    written = gap.at;
    body_->gaps.push_back({text.size(), gap.expression});
  }
  in_json_string(text, part.text.substr(written));
  text += quote;
}

void RequestMaker::add_json(Value value) {
  std::string& text = body_->text;
  if (value.is(GALE_LIST) || value.is(GALE_MAP)) {
    text += value.is(GALE_MAP) ? '{' : '[';
    for (std::size_t i = 0; i < value.items().size(); ++i) {
      const bool is_key = value.is(GALE_MAP) && i % 2 == 0;
      if (i > 0) text += value.is(GALE_MAP) && !is_key ? ':' : ',';
      is_key ? kit::append_json(text, value.items()[i]) : add_json(value.items()[i]);
    }
    text += value.is(GALE_MAP) ? '}' : ']';
  } else if (value.is(GALE_STRING)) {
    add_json_string(value.text());
  } else {
    kit::append_json(text, value);
  }
}

Request RequestMaker::request_for(Values row) {
  templates_.evaluate(row);
  Request request{method_};
  templates_.append(request.url, url_);
  for (const auto& [name, value] : headers_) {
    std::string& line = request.headers.emplace_back(name + ": ");
    templates_.append(line, value);
    if (line.find_first_not_of(" \t", name.size() + 1) == std::string::npos) line = name + ';';
  }
  if (body_) templates_.append(request.body.emplace(), *body_);
  if (!sends_input_) return request;
  std::vector<Value> pairs;
  for (std::size_t i = 0; i < row.size(); ++i) pairs.insert(pairs.end(), {fields_[i], row[i]});
  kit::append_json(request.body.emplace(), Value::map(pairs));
  return request;
}

}  // namespace gale::http
