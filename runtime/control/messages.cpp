#include "control/messages.hpp"

#include "base/error.hpp"
#include "control/data_json.hpp"

template <>
struct nlohmann::adl_serializer<gale::Data> {
  static void to_json(nlohmann::json& json, const gale::Data& data) {
    json = gale::control::to_json_value(data);
  }
  static void from_json(const nlohmann::json& json, gale::Data& data) {
    data = gale::control::from_json_value(json);
  }
};

template <>
struct nlohmann::adl_serializer<gale::Duration> {
  static void to_json(nlohmann::json& json, gale::Duration duration) { json = duration.count(); }
  static void from_json(const nlohmann::json& json, gale::Duration& duration) {
    duration = gale::Duration(json.get<std::int64_t>());
  }
};

// A member that an earlier release did not write keeps its default.
#define GALE_RECORD NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT

namespace gale::topology {

GALE_RECORD(PluginUse, name, file, options, secret_options)
GALE_RECORD(StreamPlan, name, fields)
GALE_RECORD(StatePlan, name, kind, type, version, migrates, merges)
GALE_RECORD(TimePlan, is_kept, fields, lateness, idle)
GALE_RECORD(ComponentPlan, id, spout, plugin, config, executors, tasks, first_task, streams, tick,
            max_pending, key, states, time, passes, needs_one_task, accumulates, commits, cannot_commit,
            cannot_rewind)
GALE_RECORD(Edge, from, stream, to, grouping, key, custom)
GALE_RECORD(Plan, name, directory, guarantee, workers, ackers, timeout, checkpoint_interval, max_attempts,
            max_dead_letters, state_limit_mb, checkpoint_folder, components, edges)

}  // namespace gale::topology

namespace gale::control {

GALE_RECORD(Endpoints, inbox, publisher)
GALE_RECORD(Assignment, plan, node, launch, run_id, supervisor, dead_letters, checkpoints, run_folder,
            scratch, crash_note)
GALE_RECORD(CrashNote, task, cause, tuple, call)
GALE_RECORD(Suspect, component, tuple, attempts, cause, hopeless)
GALE_RECORD(Checkpoint, epoch, manifest, checksum, finished, published)
GALE_RECORD(Rollback, task, tuple, blame, cause)
GALE_RECORD(Directive, incarnation, cause, phase, stop, nodes, suspects, may_finish, restarts, run,
            checkpoint, replay, replays_only, resumable, has_run, deaths_seen, strikes, failure, halt)
GALE_RECORD(NodeState, endpoints, ready, ended, complete, broken, broken_link, fatal, rollback, input_over,
            prepared, prepared_in)
GALE_RECORD(Counts, emitted, executed, acked, failed, dead_lettered)
GALE_RECORD(ExecutorReport, executor, tasks, busy, idle, blocked, current_call, unavailable, last_error,
            latency)
GALE_RECORD(Report, node, launch, state, executors)
GALE_RECORD(Desire, stop, replay)
GALE_RECORD(Death, number, node, how, from_outside, lived, note)
GALE_RECORD(Observation, restarts, nodes, deaths, out_of_room, cannot_drain)

namespace {
constexpr int format_version = 1;
}

template <class Record>
std::string encode(const Record& record) {
  Json json = record;
  json["format"] = format_version;
  // Error texts can quote any bytes.
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

template <class Record>
Record decode(std::string_view text) {
  const Json json = Json::parse(text);
  const int format = json.at("format");
  if (format > format_version) throw Error("a record has format {}, from a newer version of Gale", format);
  if (json.size() == 1) throw Error("a record has nothing but its format");
  return json.get<Record>();
}

template std::string encode(const topology::Plan&);
template std::string encode(const Assignment&);
template std::string encode(const Directive&);
template std::string encode(const Report&);
template std::string encode(const Desire&);
template std::string encode(const Observation&);
template topology::Plan decode(std::string_view);
template Assignment decode(std::string_view);
template Directive decode(std::string_view);
template Report decode(std::string_view);
template Desire decode(std::string_view);
template Observation decode(std::string_view);

}  // namespace gale::control
