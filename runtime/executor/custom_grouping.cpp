#include "executor/custom_grouping.hpp"

#include "base/error.hpp"

namespace gale::executor {

CustomGrouping::CustomGrouping(Executor& owner, const gale_component& plugin, Value context)
    : plugin_(plugin), host_(owner, 0, fmt::format("grouping '{}'", plugin.name)) {
  if (plugin_.create(&host_, &context, &host_.self) != GALE_OK)
    throw Error("{}: {}", host_.name, host_.reason());
}

std::span<const std::uint32_t> CustomGrouping::choose(std::uint32_t source_task, Values tuple) {
  const gale_batch row{sizeof row, 0, source_task, 1, static_cast<std::uint32_t>(tuple.size()), tuple.data()};
  const std::uint32_t* chosen = nullptr;
  std::uint32_t count = 0;
  const gale_status status = plugin_.choose(host_.self, &row, &chosen, &count);
  if (status == GALE_OK) return {chosen, count};
  const std::string why = fmt::format("{}: {}", host_.name, host_.reason());
  if (status == GALE_REJECTED) throw Reject(why);
  throw Error("{}", why);
}

}  // namespace gale::executor
