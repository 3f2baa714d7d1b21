// A folder of files, and a host that writes down what a spout gives it and has a clock set by hand.
#pragma once

#include <gmock/gmock.h>
#include <zlib.h>

#include <filesystem>
#include <fstream>
#include <gale/kit/json.hpp>
#include <gale/spout.hpp>
#include <sstream>

#include "file/file_reader.hpp"

namespace gale::file {

using Strings = std::vector<std::string>;

class InFolder : public testing::Test {
 public:
  InFolder() { EXPECT_NE(::mkdtemp(folder_.data()), nullptr); }
  ~InFolder() override { std::filesystem::remove_all(folder_); }

  [[nodiscard]] std::string path(const std::string& name) const { return folder_ + "/" + name; }
  void write(const std::string& name, std::string_view text) const { std::ofstream(path(name)) << text; }
  void append(const std::string& name, std::string_view text) const {
    std::ofstream(path(name), std::ios::app) << text;
  }
  [[nodiscard]] std::string read(const std::string& name) const {
    return (std::ostringstream() << std::ifstream(path(name)).rdbuf()).str();
  }
  void rename(const std::string& from, const std::string& to) const {
    std::filesystem::rename(path(from), path(to));
  }

  [[nodiscard]] std::string gzipped(const std::string& text) const {
    gzFile file = gzopen(path(".packed").c_str(), "w1");
    gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
    gzclose(file);
    return read(".packed");
  }

  /// The context of one task of the component `id`.
  [[nodiscard]] Data facts(int index, int tasks, const Data& options, const std::string& id = "in") const {
    std::filesystem::create_directories(path(".run"));
    std::filesystem::create_directories(path(".scratch"));
    const Data range = Data::map({{"first_task", 1}, {"tasks", tasks}});
    return Data::map({{"options", options},
                      {"component", id},
                      {"task", index + 1},
                      {"tasks", tasks},
                      {"components", Data::map({{"in", range}, {"other", range}})},
                      {"resumable", true},
                      {"run", "first"},
                      {"run_folder", path(".run")},
                      {"scratch", path(".scratch")}});
  }
  /// What lasts only as long as one `gale run` goes.
  void end_launch() const { std::filesystem::remove_all(path(".scratch")); }

 private:
  std::string folder_ = testing::TempDir() + "gale-file-XXXXXX";
};

struct Recorder : gale_host {
  Recorder() : gale_host{} {
    emit = [](gale_host* host, const gale_emit* tuple) {
      const Value first = tuple->values[0];
      of(host).note(tuple->id, first.is(GALE_STRING) ? std::string(first.text()) : kit::to_json(first));
      return GALE_OK;
    };
    discard = [](gale_host* host, Id id, const gale_value*, gale_text why) {
      of(host).note(id, "discarded: " + std::string(why.data, why.size));
    };
    now = [](gale_host* host) { return of(host).clock.count(); };
    log = [](gale_host* host, gale_level, gale_text line) {
      of(host).logged.append(line.data, line.size) += '\n';
    };
    extension = [](gale_host*, const char* id) -> const void* {
      static const gale_time_host time{.open_partition = [](gale_host*) { return 1U; },
                                       .close_partition = [](gale_host*, std::uint32_t) {},
                                       .select_partition = [](gale_host*, std::uint32_t) {},
                                       .set_caught_up = [](gale_host*, std::uint32_t, int) {}};
      if (std::string_view(id) == GALE_TIME_EXTENSION) return &time;
      static const gale_state_host calls{.sync = [](gale_host*, int) {}, .hurry = [](gale_host*) {}};
      return &calls;
    };
    wake_at = [](gale_host*, std::int64_t) {};
    watch = [](gale_host*, int, int) {};
  }
  static Recorder& of(gale_host* host) { return *static_cast<Recorder*>(host); }
  void note(Id id, std::string text) {
    ids.push_back(id);
    records.push_back(std::move(text));
  }

  /// What `reader` has for now.
  Strings drain(FileReader& reader) {
    SpoutOutput out(this, {});
    while (reader.emit_next(out) || reader.fill() == FileReader::Fill::progress) {
    }
    return std::exchange(records, {});
  }

  Strings records;  ///< The first field of each tuple.
  std::vector<Id> ids;
  std::string logged;
  Duration clock{0};
};

}  // namespace gale::file
