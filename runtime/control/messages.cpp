#include "control/messages.hpp"

#include "control/record_json.hpp"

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

GALE_RECORD(Endpoints, inbox, publisher, host, tcp_inbox, tcp_publisher)
GALE_RECORD(Links, host, address, port, key)
GALE_RECORD(Place, root, kind, path, credentials, certificate, region, waits)
GALE_RECORD(Assignment, plan, node, launch, restarts, run_id, supervisor, links, on_cluster, workers_here,
            dead_letters, checkpoints, run_folder, scratch, crash_note)
GALE_RECORD(CrashNote, task, cause, tuple, call)
GALE_RECORD(Suspect, component, tuple, attempts, cause, hopeless)
GALE_RECORD(Rollback, task, tuple, blame, cause)
GALE_RECORD(Directive, serial, generation, incarnation, cause, phase, stop, paused, nodes, suspects,
            may_finish, restarts, mourned, run, checkpoint, replay, replays_only, on_trial, resumable,
            has_run, deaths_seen, strikes, failure, halt, lingers, replayed, closed)
GALE_RECORD(NodeState, endpoints, ready, ended, complete, broken, broken_link, fatal, rollback, input_over,
            prepared, prepared_in)
GALE_RECORD(Counts, emitted, executed, acked, failed, dead_lettered)
GALE_RECORD(ExecutorReport, executor, tasks, busy, idle, blocked, current_call, unavailable, last_error,
            latency)
GALE_RECORD(Report, node, launch, state, executors)
GALE_RECORD(Death, number, node, how, from_outside, lived, note)
GALE_RECORD(Observation, restarts, nodes, deaths, out_of_room, cannot_drain, closed)

template std::string encode(const topology::Plan&);
template std::string encode(const Assignment&);
template std::string encode(const Directive&);
template std::string encode(const Report&);
template std::string encode(const Observation&);
template topology::Plan decode(std::string_view);
template Assignment decode(std::string_view);
template Directive decode(std::string_view);
template Report decode(std::string_view);
template Observation decode(std::string_view);

}  // namespace gale::control
