// Random jobs against the model. GALE_SEEDS=N tries more of each, and GALE_SEED=N repeats one.
#include "modelled.hpp"

namespace gale::test {
namespace {

enum class Sort : std::uint8_t { tumbling, sliding, uneven, top, sessions, counts, join };

class RandomJob : public Modelled {
 protected:
  using Kind = Windowing::Kind;

  Windowing any_windowing(Sort sort) {
    const std::int64_t slide = random.between(2, 40);
    const std::int64_t slides = slide * random.between(1, 4);
    const std::int64_t part = 1 + random.below(slide - 1);
    if (sort == Sort::tumbling) return windowing(Kind::time, slides);
    if (sort == Sort::sliding) return windowing(Kind::time, slides + slide, slide);
    if (sort == Sort::uneven) return windowing(Kind::time, slides + part, slide);
    if (sort == Sort::sessions) {
      Windowing made = windowing(Kind::session, random.between(3, 25));
      // All records together leave few long silences.
      if (made.key.empty()) made.size = random.between(2, 5);
      return made;
    }
    Windowing made = windowing(sort == Sort::top ? Kind::time : Kind::count,
                               random.pick(Numbers{slide, slides, slides + part}), slide);
    if (sort == Sort::top) made.top = random.between(1, 5);
    if (sort == Sort::top && made.key.empty()) made.key = {"a", "b"};
    return made;
  }

  Joining any_joining() {
    return {random.pick(std::vector<Words>{{"a"}, {"b"}, {"b", "a"}}),
            random.one_in(5) ? 0 : random.between(1, 12)};
  }

  Joining::Outcome join_two_sources(Reading reading = {}) {
    reading.records /= 2;
    const Flow left = source("l", reading);
    return join("join", left, source("r", reading), any_joining());
  }

  /// What goes to "out" is only ever emitted because the watermark has moved.
  void make(Sort sort, const Reading& reading = {}) {
    if (sort != Sort::join) {
      const Flow in = source("in", reading);
      write("out", window("window", in, any_windowing(sort)));
      return;
    }
    const Joining::Outcome joined = join_two_sources(reading);
    write("out", {"join.unmatched_left", joined.unmatched_left});
    write("right", {"join.unmatched_right", joined.unmatched_right});
    // Followed files end in records that would be paired.
    if (!reading.followed) write("pairs", {"join", joined.pairs});
  }

  void window_again(const Flow& in, const std::string& time, const std::string& value) {
    Windowing second = any_windowing(random.pick(std::vector{Sort::tumbling, Sort::uneven, Sort::sessions}));
    second.key.clear();
    second.time = time;
    second.figures = {{"count"}, {"sum", value}, {"max", value}};
    write("out", window("again", in, second));
  }

  void run_job_amid_kills() {
    finish_amid_kills([&] { start_job(); }, 5);
    expect_the_models_output();
  }
};

class EachSort : public RandomJob, public testing::WithParamInterface<Sort> {};

void PrintTo(Sort sort, std::ostream* out) {
  *out << Words{"Tumbling", "Sliding", "SlidingUnevenly", "Top", "Sessions", "Counts", "Join"}.at(
      static_cast<std::size_t>(sort));
}

TEST_P(EachSort, EqualsTheModel) {
  for_each_job(1, [&] {
    make(GetParam());
    run_job();
    expect_results_in_mid_run();
  });
}

TEST_P(EachSort, EqualsTheModelAmidKills) {
  for_each_job(1, [&] {
    make(GetParam(), {.striped = random.one_in(5)});
    run_job_amid_kills();
    expect_results_in_mid_run();
  });
}

INSTANTIATE_TEST_SUITE_P(Of, EachSort,
                         testing::Values(Sort::tumbling, Sort::sliding, Sort::uneven, Sort::top,
                                         Sort::sessions, Sort::counts, Sort::join),
                         testing::PrintToStringParamName());

TEST_F(RandomJob, TasksThatShareALargeFileMakeNothingLate) {
  for_each_job(2, [&] {
    make(random.pick(std::vector{Sort::uneven, Sort::sessions, Sort::join}),
         {.tasks = random.between(2, 4), .striped = true});
    run_job();
    expect_results_in_mid_run();
  });
}

TEST_F(RandomJob, CountWindowsWithNoTimeGoByTheOrderOfTheInputAmidKills) {
  for_each_job(1, [&] {
    Windowing counts = any_windowing(Sort::counts);
    counts.time.clear();
    write("out", window("window", source("in", {.files = 1, .tasks = 1}), counts));
    run_job_amid_kills();
  });
}

class Chain : public RandomJob, public testing::WithParamInterface<Sort> {};

TEST_P(Chain, IntoAWindowEqualsTheModel) {
  for_each_job(1, [&] {
    if (GetParam() == Sort::join) {
      const Joining::Outcome joined = join_two_sources({.files = 1});
      if (random.one_in(3))
        window_again({"join.unmatched_right", joined.unmatched_right}, "t", "n");
      else
        window_again({"join", joined.pairs}, random.one_in(2) ? "left_t" : "right_t", "left_n");
    } else {
      const Flow in = source("in", {.files = 1});
      const Flow first = window("window", in, any_windowing(GetParam()));
      window_again(first, random.one_in(4) ? "window_end" : "window_start", "sum_n");
    }
    random.one_in(2) ? run_job() : run_job_amid_kills();
    expect_results_in_mid_run();
  });
}

INSTANTIATE_TEST_SUITE_P(From, Chain, testing::Values(Sort::uneven, Sort::top, Sort::sessions, Sort::join),
                         testing::PrintToStringParamName());

class Finishing : public RandomJob, public testing::WithParamInterface<std::string> {
 protected:
  void make_any() {
    make(random.pick(std::vector{Sort::uneven, Sort::top, Sort::sessions, Sort::counts, Sort::join}),
         {.records = 600});
  }
  pid_t run_to_the_point() {
    arm(GetParam());
    start_job({"--set=rate=2000"});
    return await_point(GetParam());
  }
};

std::string name_of_point(const testing::TestParamInfo<std::string>& point) {
  return point.param.substr(0, point.param.find('-'));
}

TEST_P(Finishing, AKillAndARerunFireEachWindowOnce) {
  for_each_job(1, [&] {
    make_any();
    run_to_the_point();
    kill_gale();
    start_job();
    finish();
    expect_the_models_output();
  });
}

TEST_P(Finishing, ASignalFiresEachWindowOnce) {
  for_each_job(1, [&] {
    make_any();
    const pid_t halted = run_to_the_point();
    gale->signal(SIGINT);
    await([&] { return occurrences(gale->err(), "stopping") > 0; });
    thaw(halted);
    finish();
    expect_the_models_output();
  });
}

TEST_P(Finishing, TwoSignalsAndARerunFireEachWindowOnce) {
  for_each_job(1, [&] {
    make_any();
    run_to_the_point();
    stop_at_once();
    start_job();
    finish();
    expect_the_models_output();
  });
}

INSTANTIATE_TEST_SUITE_P(Scenario10, Finishing,
                         testing::Values("snapshot-last", "prepared-last", "committed-last"), name_of_point);

class Rescaling : public RandomJob, public testing::WithParamInterface<Sort> {
 protected:
  /// Each is killed between a commit and its publishing, once it has moved the watermark.
  void run_on_4_and_7_tasks_and_start_on_1() {
    for (const std::string tasks : {"4", "7"}) {
      start_job({"--set=tasks=" + tasks, "--set=rate=500"});
      const auto await_more = [&] {
        await([&, before = results_in("out")] { return results_in("out") > before; });
      };
      await_more();
      // Those may have been the ones that were pending.
      await_more();
      const std::string point = random.pick(Words{"committed", "publish-begun", "publish-written"});
      arm(point);
      await_point(point);
      kill_gale();
    }
    start_job({"--set=tasks=1", "--set=rate=10000"});
  }
};

TEST_P(Rescaling, WithAPublishPendingAndStripesMakesNothingLate) {
  for_each_job(1, [&] {
    make(GetParam(), {.records = 5000, .files = 2, .striped = true});
    run_on_4_and_7_tasks_and_start_on_1();
    finish();
    expect_the_models_output();
  });
}

TEST_P(Rescaling, WithAPublishPendingAndSkewedFollowedFilesMakesNothingLate) {
  for_each_job(1, [&] {
    make(GetParam(), {.records = 5000, .files = 2, .followed = true});
    run_on_4_and_7_tasks_and_start_on_1();
    await([&] { return has_all_results(); });
    stop();
    expect_the_models_output();
  });
}

INSTANTIATE_TEST_SUITE_P(Scenario12, Rescaling, testing::Values(Sort::uneven, Sort::sessions, Sort::join),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace gale::test
