// The plugins with which tests watch the engine and make things go wrong.
#include "plugins/habits.hpp"
#include "plugins/ledger.hpp"
#include "plugins/relays.hpp"
#include "plugins/rows.hpp"
#include "plugins/second_tries.hpp"
#include "plugins/states.hpp"
#include "plugins/steps.hpp"
#include "plugins/trouble.hpp"
#include "plugins/values.hpp"

namespace probes = gale::probes;

GALE_PLUGIN(gale::spout<probes::Ledger>("ledger"), gale::bolt<probes::Witness>("witness"),
            gale::bolt<probes::Gather>("gather"), gale::bolt<probes::Relay>("relay"),
            gale::bolt<probes::Tag>("tag"), gale::bolt<probes::Parity>("parity"),
            gale::bolt<probes::Aim>("aim"), gale::bolt<probes::Laps>("laps"),
            gale::bolt<probes::Ticker>("ticker"), gale::bolt<probes::Trouble>("trouble"),
            gale::bolt<probes::Make>("make"), gale::bolt<probes::Spell>("spell"),
            gale::spout<probes::Rows>("rows"), gale::bolt<probes::Brink>("brink"),
            gale::grouping<probes::Bits>("bits"), gale::bolt<probes::Sum>("sum"),
            gale::bolt<probes::Print>("print"), gale::bolt<probes::Bulk>("bulk"),
            gale::bolt<probes::EmitsElsewhere>("emits_elsewhere"),
            gale::bolt<probes::ClosesBadly>("closes_badly"), gale::spout<probes::Blocking>("blocking"),
            gale::bolt<probes::Throttle>("throttle"), gale::spout<probes::Steps>("steps"),
            gale::bolt<probes::Tally<std::int64_t>>("tally"),
            gale::bolt<probes::Tally<double>>("float_tally"), gale::bolt<probes::TaskTally>("task_tally"),
            gale::bolt<probes::Windows>("windows"), gale::bolt<probes::Hoard>("hoard"),
            gale::bolt<probes::Fumble>("fumble"), gale::bolt<probes::Tardy>("tardy"),
            gale::bolt<probes::Stutter>("stutter"), probes::forgetful_bolt())
