// Runs text through a LineSplitter and a RecordReader, as a source does.
#pragma once

#include <functional>
#include <gale/kit/json.hpp>
#include <gale/kit/record_reader.hpp>
#include <string>
#include <vector>

namespace gale::kit {

using Strings = std::vector<std::string>;

/// `fields` is the option, in JSON.
inline RecordFormat format_of(Syntax syntax, std::string_view fields = {}) {
  JsonReader json;
  return {syntax, fields.empty() ? std::vector<FieldSpec>{} : parse_fields(json.parse(fields))};
}

/// A JSON list for each tuple, and "line N: cause" for each record that cannot be read.
inline Strings read_all(
    const RecordFormat& format, std::string_view text,
    const std::function<std::size_t()>& block_size = [] { return std::string_view::npos; }) {
  LineSplitter lines(format.syntax == Syntax::csv);
  const auto reader = RecordReader::create(format);
  Strings results;
  while (lines.flow() != LineSplitter::Flow::ended) {
    const std::span<char> room = lines.room();
    const std::size_t count = text.copy(room.data(), std::min(room.size(), block_size()));
    text.remove_prefix(count);
    count > 0 ? lines.filled(count) : lines.end();
    for (Record record; reader->next(lines, record);) {
      try {
        if (record.flaw != Flaw::none) throw Reject(cause_of(record.flaw));
        const Values values = reader->parse(record.text);
        if (!values.empty()) results.push_back(to_json(Value::list(values)));
      } catch (const Reject& problem) {
        results.push_back("line " + std::to_string(record.line) + ": " + problem.what());
      }
    }
  }
  return results;
}

}  // namespace gale::kit
