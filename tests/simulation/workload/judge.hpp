// The model of a workload. It works out what must be from the roles and the edges alone, and raises an
// objection in the world for whatever is otherwise.
#pragma once

#include "control/checkpoint.hpp"
#include "simulation/simulator/disk.hpp"
#include "simulation/workload/world.hpp"

namespace gale::sim {

/// When a checkpoint has just committed: notes its output, and under at-least-once sees to it that all
/// before its positions has been processed.
void judge_commit(World& world, Disk& disk, const control::Checkpoint& checkpoint);

/// After a run that ended by itself: the disk has the checkpoint's files and no others.
void judge_files(World& world, Disk& disk, const control::Checkpoint& checkpoint);

/// After the end of the input. Under exactly-once, each input of each bolt has had its effect once or
/// is one dead letter; the audit counts too, if there is one. Otherwise each has had it at least once.
void judge_result(World& world, const Disk& disk);

}  // namespace gale::sim
