#include <gale/kit/field_converter.hpp>
#include <gale/kit/json.hpp>
#include <gale/kit/record_reader.hpp>

#include "csv_reader.hpp"

namespace gale::kit {
namespace {

class LineReader final : public RecordReader {
 public:
  explicit LineReader(const RecordFormat& format) : converter_(format), named_(!format.fields.empty()) {}

  Values parse(std::string_view text) override {
    line_ = text;
    if (named_) converter_.convert({&line_, 1});
    return {&line_, 1};
  }

 private:
  FieldConverter converter_;
  bool named_;
  Value line_;
};

class JsonLineReader final : public RecordReader {
 public:
  explicit JsonLineReader(const RecordFormat& format)
      : converter_(format), names_(format.names()), named_(!format.fields.empty()), row_(names_.size()) {}

  Values parse(std::string_view text) override {
    if (text.find_first_not_of(" \t\r") == std::string_view::npos) return {};
    if (named_) {
      json_.pick(text, names_, row_);
      converter_.convert(row_);
    } else {
      row_.front() = json_.parse(text);
    }
    return row_;
  }

 private:
  JsonReader json_;
  FieldConverter converter_;
  Names names_;
  bool named_;
  std::vector<Value> row_;
};

}  // namespace

std::unique_ptr<RecordReader> RecordReader::create(const RecordFormat& format) {
  switch (format.syntax) {
    case Syntax::jsonl: return std::make_unique<JsonLineReader>(format);
    case Syntax::csv: return std::make_unique<CsvReader>(format);
    default: return std::make_unique<LineReader>(format);
  }
}

}  // namespace gale::kit
